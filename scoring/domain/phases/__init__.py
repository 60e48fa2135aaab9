"""What is known before anyone has rated: the scores of a dev phase, and the ranking for a shortlist."""
