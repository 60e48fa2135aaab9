"""The pages of a crowd: those of its participants, and the organizer's."""
