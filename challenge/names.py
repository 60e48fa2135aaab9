"""Names that people give to challenges, teams and each other."""

import unicodedata

from challenge.problems import InputError

NAME_CHARACTERS = 200


def clean_name(name: str) -> str:
    """One line, with no control characters and no stray spaces."""
    name = " ".join("".join(" " if unicodedata.category(c) in ("Cc", "Cs") else c for c in name).split())
    if not 0 < len(name) <= NAME_CHARACTERS:
        raise InputError("A name must have from 1 to %(limit)s characters.", limit=NAME_CHARACTERS)
    return name
