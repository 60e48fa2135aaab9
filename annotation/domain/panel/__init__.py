"""The organizer's side of rating: who rates, under which settings, and what to do when something is wrong."""
