"""Results laid out as tables and charts, for pages and reports alike."""
