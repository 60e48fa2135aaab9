"""One item on one clock: who spoke when, what was measured, and what was decided."""
