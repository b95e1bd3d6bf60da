"""Our strongest model for the task, which is not in the paper."""
