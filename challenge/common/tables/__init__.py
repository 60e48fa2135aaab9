"""CSV, TSV and XLSX: read as people save them, and written so that no text becomes a formula."""
