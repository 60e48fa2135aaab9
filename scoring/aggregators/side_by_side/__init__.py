"""The results of side-by-side tests, and the leaderboard of a protocol that is one."""
