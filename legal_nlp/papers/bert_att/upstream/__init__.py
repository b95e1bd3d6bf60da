"""What is trained before the paper's model, and the data for that."""
