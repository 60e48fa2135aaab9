"""From a table of lines and their recordings to a test set. It is plain code, with no database."""
