"""Gathering evidence, and everything that is made from results: audits, exports and releases."""
