"""Reads a verdict out of whatever a model wrote. It never guesses a score: what is unclear is asked again."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from challenge.problems import InputError
from challenge.protocol import Dimension
from challenge.protocol.schema import Score
from challenge.textfiles import storable_text

MOST_CHARACTERS = 100_000  # of a reply's end
MOST_OPENINGS = 200
THINKING_ENDS = re.compile(r"</think(?:ing)?>|<\|channel\|>final", re.IGNORECASE)
THINKING_BEGINS = re.compile(r"\s*<think(?:ing)?>", re.IGNORECASE)
OPENING = re.compile(r'\{\s*"')
SCORES = re.compile(r'(?<!\\)"scores"\s*:\s*(?=\{)(\{[^{}]{0,5000}\})?')
TRAILING_COMMA = re.compile(r",\s*\}")
NUMBER = re.compile(r"-?\d{1,9}(\.\d+)?")
_DECODER = json.JSONDecoder(strict=False)  # models put bare newlines in strings


@dataclass(frozen=True)
class Judgement:
    scores: dict[str, Score]
    reasons: dict[str, str] = field(default_factory=dict)
    comment: str = ""


def parse_reply(text: str, dimensions: Sequence[Dimension]) -> Judgement:
    """Only the last verdict counts, as an earlier one may be a draft or a quotation. Raises InputError."""
    answer = without_thinking(text)
    found = last_object(answer, lambda value: _holds_scores(value, dimensions))
    # A reply that was cut off, or has a stray quote in a reason, may still hold its scores whole.
    salvaged = list(SCORES.finditer(answer, found[1] if found else 0))
    if salvaged:
        return _salvage(salvaged[-1], dimensions)
    if found is None:
        raise InputError("The judge's reply holds no verdict.")
    return read_judgement(found[0], dimensions)


def without_thinking(text: str) -> str:
    answer = THINKING_ENDS.split(text)[-1]
    return "" if THINKING_BEGINS.match(answer) else answer[-MOST_CHARACTERS:]


def last_object(text: str, wanted: Callable[[dict[str, Any]], bool]) -> tuple[dict[str, Any], int] | None:
    """The last outermost JSON object that is wanted, and where it ends."""
    candidates = [(value, end) for value, end in _objects(text) if wanted(value)]
    return candidates[-1] if candidates else None


def read_judgement(verdict: Mapping[str, Any], dimensions: Sequence[Dimension]) -> Judgement:
    scores = verdict["scores"] if isinstance(verdict.get("scores"), dict) else verdict
    return Judgement(
        scores={dimension.key: read_score(_entry(scores, dimension), dimension) for dimension in dimensions},
        reasons=read_reasons(verdict, dimensions),
        comment=_words(verdict.get("overall_comment")),
    )


def read_reasons(verdict: Mapping[str, Any], dimensions: Sequence[Dimension]) -> dict[str, str]:
    given = verdict.get("justification")
    reasons = {}
    for dimension in dimensions:
        reason = _entry(given, dimension, "_reason") or _entry(given, dimension) if isinstance(given, dict) else given
        if words := _words(reason):
            reasons[dimension.key] = words
    return reasons


def read_score(value: object, dimension: Dimension) -> Score:
    """A whole number between two levels, such as 4 on the 1, 3, 5 scale, falls to the lower one."""
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if isinstance(value, dict):
        value = value.get("score")
    if value is None:
        raise InputError("The verdict has no score for %(dimension)s.", dimension=dimension.key)
    written = unicodedata.normalize("NFKC", str(value)[:200]).strip() if isinstance(value, str | int | float) else "…"
    levels: list[Any] = dimension.values
    if dimension.is_labels:
        matching = [level for level in levels if str(level).casefold() == written.casefold()]
    elif NUMBER.fullmatch(written) and levels[0] <= (number := float(written)) <= levels[-1]:
        matching = [level for level in levels if abs(level - number) < 1e-9 or (number.is_integer() and level < number)]
    else:
        matching = []
    if not matching:
        raise InputError(
            "“%(score)s” is not on the scale of %(dimension)s.",
            score=storable_text(written[:40]),
            dimension=dimension.key,
        )
    score: Score = matching[-1]
    return score


def _salvage(match: re.Match[str], dimensions: Sequence[Dimension]) -> Judgement:
    try:
        scores = _DECODER.decode(TRAILING_COMMA.sub("}", match[1] or ""))
    except (ValueError, RecursionError):
        raise InputError("The judge's reply holds no verdict.") from None
    reasons = dict(re.findall(r'"([\w.-]{1,64}_reason)"\s*:\s*"(.{0,2000}?)"\s*[,}]', match.string[match.end() :]))
    return read_judgement({"scores": scores, "justification": reasons}, dimensions)


def _objects(text: str) -> Iterator[tuple[dict[str, Any], int]]:
    end = 0
    for opening in list(OPENING.finditer(text))[-MOST_OPENINGS:]:
        if opening.start() >= end:
            try:
                value, end = _DECODER.raw_decode(text, opening.start())
            except (ValueError, RecursionError):
                continue
            yield value, end


def _holds_scores(value: dict[str, Any], dimensions: Sequence[Dimension]) -> bool:
    """Some models leave out the "scores" around them."""
    if isinstance(value.get("scores"), dict):
        return True
    try:
        read_judgement(value, dimensions)
    except InputError:
        return False
    return True


def _entry(entries: Mapping[str, Any], dimension: Dimension, suffix: str = "") -> Any:
    names = {f"{name}{suffix}".casefold() for name in (dimension.key, *dimension.aliases)}
    return next((value for name, value in entries.items() if name.strip().casefold() in names), None)


def _words(value: object) -> str:
    return storable_text(value.strip()) if isinstance(value, str) else ""
