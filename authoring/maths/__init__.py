"""Functions from plain values to plain values, with no Django."""
