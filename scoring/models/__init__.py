"""Scores are derived and never stored, so the only tables here are those of frozen releases."""

from scoring.models.releases import Addendum, Feedback, Release, SigningKey

__all__ = ["Addendum", "Feedback", "Release", "SigningKey"]
