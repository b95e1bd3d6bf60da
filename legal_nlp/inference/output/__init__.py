"""Where a batch's results go: the terminal, and CSV, Parquet and HTML files."""
