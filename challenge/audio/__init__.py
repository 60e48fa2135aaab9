"""Decoding audio as speech models write it. Nothing here needs Django."""
