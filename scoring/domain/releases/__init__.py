"""Frozen results, with all the evidence that is needed to compute them again."""
