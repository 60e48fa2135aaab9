"""The raters' page, and the organizers' pages about raters and studies."""
