"""Live systems that the site knows, their tests, and their drives as jobs."""
