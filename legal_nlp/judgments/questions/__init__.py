"""Questions that a judgment's fields and sections answer, with no model."""
