"""What a step is, which ones a config needs, and where they are kept. Nothing here imports a model."""
