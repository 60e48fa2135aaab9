"""Names that people give to challenges, teams and each other."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import TypeVar

from challenge.common.problems import InputError

NAME_CHARACTERS = 200
Named = TypeVar("Named")


def clean_name(name: str) -> str:
    """One line, with no control characters and no stray spaces."""
    name = " ".join("".join(" " if unicodedata.category(c) in ("Cc", "Cs") else c for c in name).split())
    if not 0 < len(name) <= NAME_CHARACTERS:
        raise InputError("A name must have from 1 to %(limit)s characters.", limit=NAME_CHARACTERS)
    return name


def fold(text: str) -> str:
    """Drops letter case, character width and extra spaces. Two names are the same when they fold to the same text."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def fold_loosely(name: str) -> str:
    """Also drops leading zeros, as spreadsheets do."""
    return re.sub(r"(?<!\d)0+(?=\d)", "", fold(name))


def find_named(name: str, candidates: Iterable[Named], name_of: Callable[[Named], str] = str) -> Named | None:
    """The candidate with the same name. Where several have it, only the exact spelling chooses between them."""
    wanted = fold(name)
    same = [candidate for candidate in candidates if fold(name_of(candidate)) == wanted]
    exact = [candidate for candidate in same if name_of(candidate).split() == name.split()]
    if len(exact or same) > 1:
        raise InputError(
            "“%(name)s” could mean any of: %(names)s. Spell it exactly as one of them.",
            name=name,
            names=", ".join(f"“{name_of(candidate)}”" for candidate in same),
        )
    return next(iter(exact or same), None)
