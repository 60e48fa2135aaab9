"""Finds the JSON objects in what a model wrote, however loosely it wrote them.

json-repair mends the syntax. Left alone it would also finish a number that was cut off, read "3 or 5" as 3, and take
the inside of a badly quoted string for structure. So the strings are marked first, and an unfinished end is dropped.
"""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import json_repair

_QUOTE = "[\"'“”‘’＂]"
_KEY = rf"(?:{_QUOTE}[^\"'“”‘’＂{{}}\n]{{0,200}}{_QUOTE}|\w[\w .-]{{0,200}}?)\s*[:：]"
_COMMENT = r"//[^\n]*|\#[^\n]*|/\*.*?\*/"
# Only what follows a quotation mark tells whether it ends the string, as in: "It says "fine" twice."
_VALUE_ENDS = rf"(?=\s*(?:[}}｝\]]|/[/*]|\#|[,，]\s*(?:[}}｝\]\#]|/[/*]|{_QUOTE}|{_KEY})|{_KEY}))"
_STRINGS = "|".join(
    rf"{opening}(?:\\.|[^\\])*?{closing}{_VALUE_ENDS}"
    for opening, closing in (('"', '["”]'), ("'", "'"), ("[“”＂]", '["“”＂]'), ("[‘’]", "[‘’]"))
)
# "｛" opens nothing: it is how a brace in judged text reaches the judge.
_OPENING = re.compile(rf"\{{\s*(?:{_QUOTE}|{_KEY}|/[/*]|\#|\w*\Z)", re.DOTALL)
_MARKS = rf"(?P<space>\s+|{_COMMENT})|(?P<mark>[{{}}｝\[\],，])"
_BARE = rf"(?:(?!/[/*]|\#|\s{_QUOTE}\w+{_QUOTE}\s*[:：])[^{{}}｝\[\],，\n]|,(?=\d))+"  # "3,5" is one value
_VALUES = rf"(?P<string>{_STRINGS})|(?P<unfinished>(?:{_QUOTE}|/\*).*)|(?P<bare>{_BARE})"
_NEXT_VALUE = re.compile(f"{_MARKS}|{_VALUES}", re.DOTALL)
_NEXT_KEY = re.compile(f"{_MARKS}|(?P<key>{_KEY})|{_VALUES}", re.DOTALL)
_LITERAL = re.compile(r"-?[0-9]{1,20}(\.[0-9]+)?|true|false|null|none", re.IGNORECASE)
_PLAIN_MARKS = {"｝": "}", "，": ","}


@dataclass(frozen=True)
class WrittenObject:
    value: dict[str, Any]  # of a broken object, only the inner objects that are closed can be trusted
    start: int
    end: int
    whole: bool
    repaired: bool = True


def find_objects(text: str) -> Iterator[WrittenObject]:
    """The outermost objects, in order. One that is never closed takes the rest of the text."""
    end = 0
    while opening := _OPENING.search(text, end):
        try:
            value, end = _DECODER.raw_decode(text, opening.start())
            found = WrittenObject(value, opening.start(), end, whole=True, repaired=False)
        except (ValueError, RecursionError):
            found = _read_loosely(text, opening.start())
        end = found.end
        yield found


def last_object(text: str, wanted: Callable[[dict[str, Any]], bool]) -> dict[str, Any] | None:
    """The last whole object that is wanted."""
    return next(
        (found.value for found in reversed(list(find_objects(text))) if found.whole and wanted(found.value)), None
    )


def _read_loosely(text: str, start: int) -> WrittenObject:
    pieces: list[str] = []
    keys: list[set[str]] = []  # of each object that is open
    end, trusted, after_key, clear = start, 0, False, True
    while token := (_NEXT_VALUE if after_key else _NEXT_KEY).match(text, end):
        end = token.end()
        if token.lastgroup in ("space", "unfinished"):
            continue
        after_key = token.lastgroup == "key"
        pieces.append(piece := _plain(token))
        if after_key:
            clear = clear and piece not in keys[-1]  # Which of two values is meant cannot be told.
            keys[-1].add(piece)
        elif piece == "{":
            clear = clear and (not keys or pieces[-2][-1] in ":[,")  # Otherwise the model has begun anew.
            keys.append(set())
        elif piece == "}":
            trusted = len(pieces)
            keys.pop()
            if not keys:
                break
    try:
        value = json_repair.loads(" ".join(pieces[:trusted])) if clear else None
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        return WrittenObject({}, start, end, whole=False)
    return WrittenObject(value, start, end, whole=not keys)


def _plain(token: re.Match[str]) -> str:
    """The token with JSON's punctuation. A bare value is quoted in full, so that no part of it is read alone."""
    text = token[0].strip()
    if token.lastgroup == "key":
        return json.dumps(re.sub(_QUOTE, "", text[:-1]).strip()) + ":"
    if token.lastgroup == "string":
        inside = re.sub(r'\\.|"', lambda found: {'"': '\\"', "\\'": "'"}.get(found[0], found[0]), text[1:-1])
        try:
            return json.dumps(_DECODER.decode(f'"{inside}"'))
        except ValueError:  # It has an escape that JSON does not know.
            return json.dumps(text[1:-1])
    if token.lastgroup == "bare" and not _LITERAL.fullmatch(text):
        return json.dumps(text)
    return _PLAIN_MARKS.get(text, text)


def _without_contradictions(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs) and any(members[name] != value for name, value in pairs):
        raise ValueError("A key has two values.")
    return members


# Models put bare newlines in strings.
_DECODER = json.JSONDecoder(strict=False, object_pairs_hook=_without_contradictions)
