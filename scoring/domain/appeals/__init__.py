"""Appeals: a team contests a reply in its feedback, and organizers decide."""
