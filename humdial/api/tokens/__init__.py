"""Bearer tokens: making, revoking and checking them."""
