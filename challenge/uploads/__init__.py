"""Packages that arrive in pieces, so that a dropped connection costs one piece and none sits in memory."""
