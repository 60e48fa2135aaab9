"""Agreement and rater screening, on plain arrays."""
