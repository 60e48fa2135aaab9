"""Driving a live system: a test set is played to it, and what it says is recorded as a package."""
