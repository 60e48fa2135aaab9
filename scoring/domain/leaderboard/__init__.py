"""The pages that present results, from the leaderboard down to one response."""
