"""Python code as data: importing a class by name, its signature, and the files that it runs and reads."""
