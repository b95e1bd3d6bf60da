"""From a table's spec to a sweep, to figures with intervals and verdicts, to files."""
