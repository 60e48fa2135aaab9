"""Tells what a cell or a column holds: scores, file names or row numbers."""

import json
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from challenge.common.tables.reader import parse_number

# "4分", "4 - nearly human", "4 (good)" and "4/5" all mean 4. "4-5" and "3 or 4" do not.
LABELLED_SCORE = re.compile(r"([-+−]?\d+(?:\.\d+)?)(?:\s*分|\s*/\s*(?:5|7|10|100)|\s*[-–:=(]\s*[^\W\d]\D*)")
MEDIA = re.compile(r"\.(?:wav|flac|mp3|ogg|opus|m4a|aac|webm|mp4|png|jpe?g)(?:$|[?#])|^(?:https?|s3|gs)://", re.I)


@lru_cache(maxsize=1024)  # A table repeats a few values many thousands of times.
def parse_score(text: str) -> float | None:
    labelled = LABELLED_SCORE.fullmatch(unicodedata.normalize("NFKC", text))
    return parse_number(labelled[1] if labelled else text)


def is_media(text: str) -> bool:
    """Whether the text is the name or address of something that was put before raters."""
    return bool(MEDIA.search(text))


def counts_rows(cells: Sequence[str]) -> bool:
    """Whether these are row numbers. Some rows may have been deleted since, or the table sorted."""
    if len(cells) < 4 or not all(cell.isdecimal() and len(cell) < 20 for cell in cells):
        return False
    numbers = [int(cell) for cell in cells]
    is_dense = max(numbers) - min(numbers) < 1.5 * len(numbers)
    return len(set(numbers)) == len(numbers) and (is_dense or numbers == sorted(numbers))


def decides(keys: Sequence[object], values: Sequence[object]) -> bool:
    """Whether rows that have the same key always have the same value."""
    return len(set(zip(keys, values, strict=True))) == len(set(keys))


def as_cell(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False)
