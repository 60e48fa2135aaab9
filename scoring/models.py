"""Scores are derived and never stored, so the only tables here are those of frozen releases."""

from scoring.releases.models import Feedback, Release

__all__ = ["Feedback", "Release"]
