"""The forms of the pages beside this package."""
