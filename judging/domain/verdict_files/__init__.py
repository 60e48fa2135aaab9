"""Importing verdicts that were given elsewhere."""
