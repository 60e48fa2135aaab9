"""Word times for a recogniser that gives times only for whole phrases, or none."""

import re
from collections.abc import Iterable
from itertools import accumulate, pairwise

from judging.maths.timing import Word

_IDEOGRAPH = r"[\u3400-\u9fff]"
_LONGEST_CHINESE_WORD = 4
# An ideograph, or a run of other characters, with the punctuation around it.
_CHINESE_PART = re.compile(rf"\W*(?:{_IDEOGRAPH}|(?:(?!{_IDEOGRAPH}).)+)\W*")


def split_text(text: str) -> list[str]:
    """Splits at spaces. Chinese has none, so a run that is too long for one word is split into characters."""
    return [
        part
        for token in text.split()
        for part in (_CHINESE_PART.findall(token) if _is_chinese_phrase(token) else [token])
    ]


def _is_chinese_phrase(token: str) -> bool:
    return len(re.findall(_IDEOGRAPH, token)) > _LONGEST_CHINESE_WORD


def spread_phrase(phrase: Word) -> list[Word]:
    """Splits a phrase into words, and gives each a share of the time in proportion to its length."""
    parts = split_text(phrase.text)
    if len(parts) < 2:
        return [phrase]
    ends = list(accumulate(map(len, parts), initial=0))
    times = [phrase.start + (phrase.end - phrase.start) * end / ends[-1] for end in ends]
    return [Word(part, *span) for part, span in zip(parts, pairwise(times), strict=True)]


def holds_phrases(texts: Iterable[str]) -> bool:
    """Whether a transcript has a whole phrase in the place of a word."""
    return any(len(split_text(text)) > 1 for text in texts)
