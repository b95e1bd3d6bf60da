"""Word files, as Word shows them with tracked changes accepted. Every kind is read as the parts of a `.docx`."""
