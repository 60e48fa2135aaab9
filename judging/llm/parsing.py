"""Reads a verdict out of whatever a model wrote. It never guesses a score: what is unclear is asked again."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from challenge.common.problems import InputError
from challenge.common.text import storable_text
from challenge.protocol import Dimension
from challenge.protocol.schema import Score
from challenge.services.completions import after_thinking
from challenge.services.loose_json import WrittenObject, find_objects

MOST_CHARACTERS = 100_000  # of a reply's end
NUMBER = re.compile(r"-?\d{1,9}(\.\d+)?")


@dataclass(frozen=True)
class Judgement:
    scores: dict[str, Score]
    reasons: dict[str, str] = field(default_factory=dict)
    comment: str = ""


def parse_reply(text: str, dimensions: Sequence[Dimension], *, judged: str = "", cut_off: bool = False) -> Judgement:
    """Only the last verdict counts, as an earlier one may be a draft. Raises InputError.

    A verdict that stands in the `judged` text is a quotation. `cut_off` says that the server ended the reply early.
    """
    answer, material = without_thinking(text), _letters(judged)
    # A broken object may have been meant as the verdict, so an earlier one cannot stand in for it.
    verdicts = [found for found in find_objects(answer) if not found.whole or _holds_scores(found.value, dimensions)]
    own = [found for found in verdicts if not _is_quoted(found, answer, material, dimensions)]
    if verdicts and not own:
        raise InputError("The judge's only verdict is one that stands in the judged text.")
    if own and not (cut_off and _amid_reasoning(own[-1], answer)):
        scored = list(_with_scores(own[-1].value))
        if scored and all(each["scores"] == scored[0]["scores"] for each in scored):
            return read_judgement(scored[0], dimensions)
        if not scored and own[-1].whole:
            return read_judgement(own[-1].value, dimensions)
    raise InputError("The judge's reply holds no verdict.")


def without_thinking(text: str) -> str:
    return after_thinking(text)[-MOST_CHARACTERS:]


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


def _is_quoted(found: WrittenObject, answer: str, material: str, dimensions: Sequence[Dimension]) -> bool:
    """Whether the verdict is quoted from the judged text. Loose JSON is compared by its scores alone."""
    if found.value and _letters(answer[found.start : found.end]) in material:
        return True
    scores = next(_with_scores(found.value), {"scores": found.value})["scores"]
    given = [f"{name}{score}" for name, score in scores.items() if any(_entry({name: 1}, each) for each in dimensions)]
    return found.repaired and bool(given) and all(_letters(entry) in material for entry in given)


def _letters(text: str) -> str:
    """What stays the same when a model quotes a text with other quotation marks and spacing."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def _amid_reasoning(found: WrittenObject, answer: str) -> bool:
    """Whether the verdict has prose on both sides, and so may be a draft in a reply that was cut off."""
    return all(_letters(side) not in ("", "json") for side in (answer[: found.start], answer[found.end :]))


def _with_scores(value: object, depth: int = 4) -> Iterator[dict[str, Any]]:
    """The objects that have "scores", since some models wrap their verdict in another object."""
    if isinstance(value, dict) and depth:
        named = {name.strip().casefold(): part for name, part in value.items()}
        if isinstance(named.get("scores"), dict):
            yield named
        value = [part for name, part in named.items() if name != "scores"]
    for part in value if isinstance(value, list) and depth else ():
        yield from _with_scores(part, depth - 1)


def _holds_scores(value: dict[str, Any], dimensions: Sequence[Dimension]) -> bool:
    """Whether the object holds scores, also without the key "scores", which some models leave out."""
    if any(_with_scores(value)):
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
