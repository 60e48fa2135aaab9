"""Finding speech and words in audio. Nothing here needs Django."""
