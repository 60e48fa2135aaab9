"""Scores one system as the only team of a challenge that nobody sees, in a process and a database of its own."""
