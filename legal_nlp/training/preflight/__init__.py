"""Trying a plan's steps briefly, on a sample of their data, to learn what they need and cost."""
