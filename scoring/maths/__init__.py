"""Equations, intervals and the judge audit, on plain values."""
