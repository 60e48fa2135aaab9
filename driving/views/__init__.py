"""The pages of live systems and their drives."""
