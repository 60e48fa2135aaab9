"""The pages about results: the leaderboard, the audit, turn-taking, exports and releases."""
