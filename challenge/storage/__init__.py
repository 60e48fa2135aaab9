"""Storing and reading safely: files, audio, secrets, locks and consistent reads."""
