"""Sample challenges, filled with simulated systems, raters and verdicts."""
