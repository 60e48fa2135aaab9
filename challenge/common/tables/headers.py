"""Recognise a column by any of the names that people give it."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

from challenge.common.names import fold

BRACKETED = re.compile(r"[(\[【][^()\[\]【】]*[)\]】]")


def normalise(text: str) -> str:
    """Drop case, width, spaces and punctuation, so that `Rater ID` and `rater_id` are one name."""
    return "".join(character for character in fold(text) if character.isalnum())


def without_note(text: str) -> str:
    """`Naturalness (1-5)` becomes `Naturalness`."""
    return BRACKETED.sub("", unicodedata.normalize("NFKC", text)).strip() or text


class Vocabulary:
    """Maps many spellings to one key each."""

    def __init__(self, spellings: Mapping[str, Iterable[str]]) -> None:
        self._keys = {normalise(name): key for key, names in spellings.items() for name in names}
        self._keys.update({normalise(key): key for key in spellings})

    def find(self, text: str) -> str | None:
        """The key that the text names, with or without a note in brackets, or in a bilingual `Rater / 评分员`."""
        for candidate in (text, without_note(text)):
            if key := self._keys.get(normalise(candidate)):
                return key
        halves = re.split(r"\s*[/|\n]\s*|(?<=[\u4e00-\u9fff])\s*(?=[A-Za-z])|(?<=[A-Za-z])\s*(?=[\u4e00-\u9fff])", text)
        keys = {self._keys.get(normalise(half)) for half in halves}
        return keys.pop() if len(keys) == 1 else None
