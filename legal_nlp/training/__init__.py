"""Planning and running steps, callbacks, and saved models."""
