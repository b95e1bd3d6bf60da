"""Windows, offsets and overlap between texts. Nothing here imports torch."""
