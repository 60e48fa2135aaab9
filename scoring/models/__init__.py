"""Scores are derived and never stored, so the only tables here are those of releases, appeals and tie-breaks."""

from scoring.models.appeals import Appeal
from scoring.models.releases import Addendum, Feedback, Release, SigningKey
from scoring.models.tie_breaks import TieBreak

__all__ = ["Addendum", "Appeal", "Feedback", "Release", "SigningKey", "TieBreak"]
