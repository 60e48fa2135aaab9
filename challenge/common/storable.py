"""JSON can spell what no database takes: NUL, half a surrogate pair, and a number that is not finite."""

import json
from typing import Any

from challenge.common.text import storable_text


def is_storable(value: object) -> bool:
    try:
        text = json.dumps(value, allow_nan=False, ensure_ascii=False, default=str)
    except ValueError:
        return False
    return storable_text(text) == text and r"\u0000" not in text.replace(r"\\", "")


class StorableDecoder(json.JSONDecoder):
    """For a form's JSON field, which then refuses such text and shows it again as it was typed."""

    def decode(self, s: str, *args: Any) -> Any:
        if not is_storable(value := super().decode(s, *args)):
            raise json.JSONDecodeError("It cannot be stored", s, 0)
        return value


def is_short_object(value: object, most_characters: int) -> bool:
    return (
        isinstance(value, dict) and is_storable(value) and len(json.dumps(value, ensure_ascii=False)) <= most_characters
    )
