"""Plain folders of audio, one file for each item: the layout for an organizer's own listening test."""
