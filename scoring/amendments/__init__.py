"""Changing the protocol of a challenge, with the effect on the scores shown before it is saved."""
