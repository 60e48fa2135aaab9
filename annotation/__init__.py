"""The human side: panels, assignment, blinding, ratings and agreement."""
