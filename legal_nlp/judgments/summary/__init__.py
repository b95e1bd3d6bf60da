"""Extractive summaries in labelled parts. A judgment's sections say who speaks, and a model says what matters."""
