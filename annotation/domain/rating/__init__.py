"""A rater's work: the steps before the first clip, and saving each rating."""
