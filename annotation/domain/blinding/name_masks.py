"""Hiding team names in the text that raters read."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

MASK = "▒▒▒"
# Shorter names are masked only as whole words, so that a team called "Rain" leaves "training" readable.
MIN_LETTERS_INSIDE_WORDS = 5
_BETWEEN_LETTERS = r"[\W_]{0,3}"


def mask_names(text: str, names: Iterable[str]) -> str:
    """Replace every name with the same mark, whatever its case, accents, width, spacing or punctuation."""
    known = frozenset(names)
    return _mask(text, known) if text and known else text


@lru_cache(maxsize=2048)  # Every team's clip of a dialogue has the same turns, and each clip is sent twice.
def _mask(text: str, names: frozenset[str]) -> str:
    pattern = _pattern(names)
    if pattern is None:
        return text
    folded, origins = _fold(text)
    pieces = []
    shown_from = 0
    for match in pattern.finditer(folded):
        pieces += [text[shown_from : origins[match.start()]], MASK]
        shown_from = max(origins[match.end()], origins[match.end() - 1] + 1)
    return "".join(pieces) + text[shown_from:]


@lru_cache(maxsize=32)
def _pattern(names: frozenset[str]) -> re.Pattern[str] | None:
    spellings = {"".join(filter(str.isalnum, _fold(name)[0])) for name in names} - {""}
    alternatives = []
    for letters in sorted(spellings, key=len, reverse=True):
        alternative = _BETWEEN_LETTERS.join(letters)
        if letters.isascii() and len(letters) < MIN_LETTERS_INSIDE_WORDS:
            alternative = f"(?<![a-z]){alternative}(?![a-z])"
        elif letters.isascii():
            # Across spaces, "Basalt" is not in "a tuba, salt and pepper", nor "Team A" in "the team at work".
            alternative = f"{letters}|(?<![a-z]){alternative}(?:(?![a-z])|(?<=[a-z]{{3}}))"
        alternatives.append(alternative)
    return re.compile("|".join(alternatives)) if alternatives else None


def _fold(text: str) -> tuple[str, list[int]]:
    """The text in its plainest letters, with the index in `text` of each of them and of the end."""
    if text.isascii():
        return text.lower(), list(range(len(text) + 1))
    letters = []
    origins = []
    for index, character in enumerate(text):
        for letter in _plain_letters(character):
            letters.append(letter)
            origins.append(index)
    return "".join(letters), [*origins, len(text)]


@lru_cache(maxsize=8192)
def _plain_letters(character: str) -> str:
    parts = unicodedata.normalize("NFKD", character).casefold()
    return "".join(part for part in parts if unicodedata.category(part) not in ("Mn", "Cf"))
