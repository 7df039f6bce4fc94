"""One module for each `format` of the catalog. Its `read_rows` gives (text, label) pairs."""
