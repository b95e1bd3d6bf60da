"""Typed records, one module per file format, pinned downloads and the demo data. No torch."""
