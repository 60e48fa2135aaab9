"""The REST API. Its views only translate: the rules are the functions that pages and commands call too."""
