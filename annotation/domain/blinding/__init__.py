"""What a rater may see and hear of a clip. Nothing that tells its team gets past here."""
