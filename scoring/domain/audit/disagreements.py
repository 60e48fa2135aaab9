"""The clips on which a judge and the raters are furthest apart, with the judge's own reasons."""

from collections.abc import Iterable
from dataclasses import dataclass

from challenge.models import Challenge
from judging.domain.verdicts import settled_verdicts, verdicts_in_force
from judging.models import Verdict
from scoring.aggregators.snapshot import item_id
from scoring.maths.calibration import Calibration
from scoring.maths.calibration.clips import AuditRow, Clip, Value, gather_clips

SHOWN = 12


@dataclass(frozen=True)
class Disagreement:
    verdict: Verdict
    judged: Value
    rated: list[Value]
    reason: str


def largest_disagreements(challenge: Challenge, result: Calibration, rows: Iterable[AuditRow]) -> list[Disagreement]:
    clips = [
        clip
        for clip in gather_clips(rows)[result.dimension]
        if clip.language == result.language and clip.people and result.judge in clip.judges
    ]
    # Under half a step, or with at most half of the raters against it, the judge is as near as it can be.
    least = (float(result.levels[1]) - float(result.levels[0])) / 2 if result.ordered and result.levels[1:] else 0.5
    apart = [clip for clip in clips if _gap(clip, result.judge) > least]
    worst = sorted(apart, key=lambda clip: (-_gap(clip, result.judge), -len(clip.people)))[:SHOWN]
    verdicts = _verdicts_on(challenge, result.judge, worst)
    return [
        Disagreement(
            verdict,
            clip.judges[result.judge][0],
            sorted(clip.people.values()),
            verdict.reasons.get(result.dimension, ""),
        )
        for clip in worst
        if (verdict := verdicts.get((clip.system, clip.item)))
    ]


def _gap(clip: Clip, judge: str) -> float:
    answer, ratings = clip.judges[judge][0], clip.people.values()
    if isinstance(answer, str):
        return sum(rating != answer for rating in ratings) / len(ratings)
    return abs(answer - sum(map(float, ratings)) / len(ratings))


def _verdicts_on(challenge: Challenge, judge: str, clips: list[Clip]) -> dict[tuple[str, str], Verdict]:
    verdicts = settled_verdicts(challenge).filter(
        judge__name=judge,
        status=Verdict.Status.SCORED,
        repeat=0,
        response__current=True,
        response__item__key__in=[clip.item.split("/", 2)[2] for clip in clips],
    )
    verdicts = Verdict.objects.filter(pk__in=[each.id for each in verdicts_in_force(challenge, verdicts)])
    found = {}
    for verdict in verdicts.select_related("response__team", "response__item").defer("prompt", "raw_reply"):
        item = verdict.response.item
        found[verdict.response.team.name, item_id(item.language, item.task, item.key)] = verdict
    return found
