"""The pages on which a test set is built."""
