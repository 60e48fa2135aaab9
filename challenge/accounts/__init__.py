"""Signing in, personal links and the members of a challenge."""
