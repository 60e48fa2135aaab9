"""Scores are derived and never stored, so the only tables here are those of frozen releases and of tie-breaks."""

from scoring.models.releases import Addendum, Feedback, Release, SigningKey
from scoring.models.tie_breaks import TieBreak

__all__ = ["Addendum", "Feedback", "Release", "SigningKey", "TieBreak"]
