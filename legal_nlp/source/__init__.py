"""Python source, read without importing it: what a class takes, and which code it runs."""
