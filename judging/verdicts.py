"""Recording verdicts, and finding the one that counts."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from challenge.log import log_action
from challenge.models import Challenge, Response, Team, User
from challenge.problems import InputError, Message
from challenge.protocol import Protocol
from challenge.protocol.schema import Score
from judging.models import Appointment, Judge, Verdict

SOURCES = {
    Judge.Kind.ENDPOINT.value: Verdict.Source.JUDGE,
    Judge.Kind.IMPORTED.value: Verdict.Source.IMPORT,
    Judge.Kind.SIMULATED.value: Verdict.Source.SIMULATION,
}


@dataclass(slots=True)
class CountingVerdict:
    id: int
    scores: dict[str, Any]  # may hold raters' dimensions too, which serve the audit only
    source: str
    judge: str  # its name; empty for an overruling


def counting_verdicts(
    challenge: Challenge, team: Team | None = None, responses: Collection[int | Response] | None = None
) -> dict[int, CountingVerdict]:
    """By response: its last overruling, or else the last first-repeat verdict of a judge that is official for its task.

    Without `responses`, the current ones. A response that is absent is unscored, or needs no verdict.
    """
    appointments = Appointment.objects.filter(challenge=challenge).select_related("judge")
    official = {(each.judge_id, task): each.judge.name for each in appointments for task in each.official_tasks}
    verdicts = Verdict.objects.filter(response__team__challenge=challenge, repeat=0)
    verdicts = verdicts.filter(response__current=True) if responses is None else verdicts.filter(response__in=responses)
    if team is not None:
        verdicts = verdicts.filter(response__team=team)
    settled = verdicts.exclude(status=Verdict.Status.UNSCORED)
    rows = settled.values_list(
        "id", "response_id", "response__item__task", "judge_id", "source", Cast("scores", TextField())
    )
    # The leaderboard waits for this, and parsing once is several times quicker than row by row.
    parsed = json.loads(f"[{','.join(row[-1] for row in rows)}]")
    judged: dict[int, CountingVerdict] = {}
    overruled: dict[int, CountingVerdict] = {}
    for (verdict_id, response_id, task, judge_id, source, _), scores in zip(rows, parsed, strict=True):
        if judge_id is None:
            overruled[response_id] = CountingVerdict(verdict_id, scores, source, "")
        elif (judge_id, task) in official:
            judged[response_id] = CountingVerdict(verdict_id, scores, source, official[judge_id, task])
    return {response_id: verdict for response_id, verdict in (judged | overruled).items() if verdict.scores}


def verdicts_of(response: Response) -> QuerySet[Verdict]:
    """All of them, failures included, newest first."""
    return Verdict.objects.filter(response=response).select_related("judge", "author").order_by("-id")


def record_verdict(
    response: Response,
    judge: Judge,
    scores: Mapping[str, Score],
    reasons: Mapping[str, str] | None = None,
    repeat: int = 0,
    **details: Any,
) -> Verdict:
    verdict = draft_verdict(response, judge, scores, reasons, repeat, **details)
    verdict.save()
    return verdict


def draft_verdict(
    response: Response,
    judge: Judge,
    scores: Mapping[str, Score],
    reasons: Mapping[str, str] | None = None,
    repeat: int = 0,
    **details: Any,
) -> Verdict:
    """A checked verdict that is not saved yet, for `bulk_create`. `details` are other fields of Verdict."""
    check_scores(response.team.challenge.protocol, response.item.task, scores)
    return Verdict(
        response=response,
        judge=judge,
        source=SOURCES[judge.kind],
        repeat=repeat,
        scores=dict(scores),
        reasons=dict(reasons or {}),
        **{"model": judge.model, **written_reply(response), **details},
    )


def written_reply(response: Response) -> dict[str, Any]:
    """A verdict's fields about the reply, for one that was given without our prompt."""
    replies = response.content.get("replies")
    return {"reply": replies[-1], "reply_length": len(replies[-1])} if replies else {}


def overrule(response: Response, scores: Mapping[str, Score], *, reason: str, author: User | None) -> Verdict:
    """Dimensions that are not named keep the scores they had. The overruled verdict stays on record."""
    challenge = response.team.challenge
    check_scores(challenge.protocol, response.item.task, scores)
    if not reason.strip():
        raise InputError("Give a reason for overruling the judge.")
    with transaction.atomic():
        before = counting_verdicts(challenge, responses=[response.pk]).get(response.pk)
        verdict = Verdict.objects.create(
            response=response,
            source=Verdict.Source.OVERRULING,
            scores={**(before.scores if before else {}), **scores},
            comment=reason.strip(),
            author=author,
        )
        message = Message(
            "Overruled the verdict on %(item)s of %(team)s: %(scores)s.",
            item=response.item.key,
            team=response.team.name,
            scores=", ".join(f"{key} = {score}" for key, score in scores.items()),
        )
        log_action(challenge, author, "verdict.overruled", message, reason.strip())
    return verdict


def check_scores(protocol: Protocol, task: str, scores: Mapping[str, Score]) -> None:
    if not scores:
        raise InputError("A verdict needs at least one score.")
    dimensions = {dimension.key: dimension for dimension in protocol.dimensions_of(task)}
    for key, score in scores.items():
        if key not in dimensions:
            raise InputError("Task %(task)s has no dimension “%(dimension)s”.", task=task, dimension=key)
        if isinstance(score, bool) or score not in dimensions[key].values:
            raise InputError("“%(score)s” is not on the scale of %(dimension)s.", score=str(score), dimension=key)
