"""What excluding or restoring a rater would do to the scores, shown before it is done."""
