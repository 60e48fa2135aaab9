"""What every kind of system has in common: its settings, and the two ways to talk to it."""
