"""Trained models on a user's own documents."""
