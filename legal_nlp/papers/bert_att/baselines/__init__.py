"""The models that the paper is set against."""
