"""The work of each kind of step."""
