"""Running scorers, with a database or without one."""
