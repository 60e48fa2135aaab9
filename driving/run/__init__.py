"""A drive over a whole test set, with no database."""
