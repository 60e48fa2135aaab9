"""Drafting scripts with a chat model, and checking them. Plain code, with no database."""
