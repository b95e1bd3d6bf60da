"""Users' files as text: single documents in any format, and collections of them. Nothing here imports torch."""
