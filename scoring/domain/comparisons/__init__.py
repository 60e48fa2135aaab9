"""The results of side-by-side tests, and the tie-breaks that are made of them."""
