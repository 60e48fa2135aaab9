"""The frame of every page, and the pages on which organizers set a challenge up."""
