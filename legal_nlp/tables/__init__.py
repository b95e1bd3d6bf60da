"""Turn a table's spec into a sweep, its runs into metrics with intervals and verdicts, and those into files."""
