"""Crowds: raters who come by a study's shared link, each for one batch."""
