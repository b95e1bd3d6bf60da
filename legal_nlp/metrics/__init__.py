"""The four tasks' scorers, on a scale from 0 to 100. Nothing here imports torch."""
