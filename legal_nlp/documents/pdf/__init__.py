"""PDFs and scans: characters by their positions, less what is not the body, joined into paragraphs again."""
