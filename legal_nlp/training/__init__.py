"""From a config to finished steps and saved models."""
