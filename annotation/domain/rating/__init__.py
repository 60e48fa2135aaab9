"""The rater's side: what they may see, their pages, and the checks hidden among their clips."""
