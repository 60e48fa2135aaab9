"""How two systems differ on the same items: two scorecards, or two teams of a challenge."""
