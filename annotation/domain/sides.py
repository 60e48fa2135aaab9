"""Between a trial as a rater gets it, in a drawn order, and as it is stored, clip by clip.

A single clip is a trial with one side, so these functions serve every study.
"""

from collections.abc import Mapping, Sequence
from copy import copy
from random import Random
from typing import Any

from django.utils.crypto import salted_hmac

from annotation.domain.questions import scale_of
from annotation.models import Clip, Kind, Method, Study
from challenge.common.problems import InputError
from challenge.protocol.schema import Score

# By dimension: a score; for a pair, how much better the second is than the first; for MUSHRA, a list of scores.
Answers = Mapping[str, Any]
ScoresByClip = Mapping[int, Mapping[str, Score]]


def sides_of(lead: Clip, order: Sequence[int] | None = None) -> list[Clip]:
    """The clips of a trial in the given order of places, or else by place."""
    if not lead.lineup:
        return [lead]
    sides = [lead, *lead.others.select_related("response", "team")]
    for clip in sides:
        clip.item = lead.item
    return in_order(sides, order)


def in_order(sides: list[Clip], order: Sequence[int] | None) -> list[Clip]:
    if len(sides) == 1:
        return sides
    by_place = {clip.place: clip for clip in sides}
    return [by_place[place] for place in order or sorted(by_place)]


def organizers_order(lead: Clip) -> list[int] | None:
    """The order in which an organizer sees a trial and its copies. Places would give hidden teams away."""
    if not lead.lineup:
        return None
    places = lead.others.count() + 1
    seed = salted_hmac("annotation.sides", f"{lead.item_id}:{lead.lineup}", algorithm="sha256")
    return Random(seed.digest()).sample(range(places), places)


def count_sides(study: Study) -> int:
    """How many clips each of the study's trials has."""
    lead = study.clips.filter(kind=Kind.REAL).first()
    return len(sides_of(lead)) if lead else 0


def copy_sides(source: Clip, lead: Clip) -> None:
    """Makes a saved copy of a trial's lead into a whole trial."""
    others = [copy(clip) for clip in sides_of(source) if clip is not source]
    for clip in others:
        clip.pk, clip.lead, clip.state = None, lead, lead.state
    Clip.objects.bulk_create(others)


def to_stored(study: Study, sides: Sequence[Clip], answers: Answers, *, partly: bool = False) -> ScoresByClip:
    """Checks the answers, and gives each clip its scores. With `partly`, MUSHRA's list may hold None for no score."""
    if not answers:
        raise InputError("Give at least one score.")
    stored: dict[int, dict[str, Score]] = {}
    for key, answer in answers.items():
        if key not in sides[0].dimensions:
            raise InputError("This clip is not rated on %(dimension)s.", dimension=key[:100])
        if study.method != Method.MUSHRA:
            lead = next(clip for clip in sides if clip.lead_id is None)
            stored.setdefault(lead.pk, {})[key] = _turned(sides, _checked(study, key, answer))
            continue
        if not isinstance(answer, list) or len(answer) != len(sides):
            raise InputError("Give each of the %(count)s clips a score.", count=len(sides))
        for clip, score in zip(sides, answer, strict=True):
            if score is not None or not partly:
                stored.setdefault(clip.pk, {})[key] = _checked(study, key, score)
    return stored


def to_shown(study: Study, sides: Sequence[Clip], stored: ScoresByClip) -> dict[str, Any]:
    """The inverse of `to_stored`."""
    if study.method == Method.MUSHRA:
        return {key: [stored.get(clip.pk, {}).get(key) for clip in sides] for key in sides[0].dimensions}
    return {key: _turned(sides, score) for scores in stored.values() for key, score in scores.items()}


def _turned(sides: Sequence[Clip], score: Any) -> Any:
    """A pair's answer is stored as its lead against the other clip, so it changes sign when the lead came first."""
    return 0 - score if len(sides) == 2 and sides[0].lead_id is None else score


def _checked(study: Study, key: str, value: Any) -> Any:
    values = scale_of(study, key).values
    if isinstance(value, bool) or value not in values:
        raise InputError(
            "%(value)s is not on the scale of %(dimension)s, which has %(levels)s.",
            value=str(value)[:100],
            dimension=key,
            levels="0, 1 … 100" if study.method == Method.MUSHRA else ", ".join(map(str, values)),
        )
    return value
