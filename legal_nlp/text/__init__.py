"""Sentences, windows, offsets, numbers and citations in Chinese text. Nothing here imports torch."""
