"""What a decision orders: its items, the scope of what it quashes or upholds, and what stands after it."""
