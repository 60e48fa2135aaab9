"""Appeals: a team contests a reply in its feedback, organizers decide, and a release lists the outcomes."""
