"""The pages about judges, verdicts and transcripts."""
