"""Scorers and the judge's view for recordings in which a user and a system speak on one clock."""
