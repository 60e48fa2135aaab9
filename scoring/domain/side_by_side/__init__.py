"""Two systems set side by side on the same items: two scorecards, or two teams of a challenge."""
