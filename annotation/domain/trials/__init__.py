"""Side-by-side tests: which trials a study has, and what its raters answered."""
