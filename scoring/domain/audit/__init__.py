"""Auditing a judge against the raters."""
