"""Withdrawing and correcting items after teams have answered them."""
