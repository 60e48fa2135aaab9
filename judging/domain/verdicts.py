"""Recording verdicts, and finding the one that counts."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet, TextField
from django.db.models.functions import Cast
from pydantic_core import from_json

from challenge.common.problems import InputError, Message
from challenge.common.text import digest_of
from challenge.models import Challenge, Response, Team, User
from challenge.models.log import link_response, log_action, name_item
from challenge.protocol import Protocol
from challenge.protocol.schema import Score
from challenge.storage.bulk import read_rows
from challenge.storage.consistency import lock
from judging.domain.withdrawals import withdraw_verdict
from judging.llm.prompts import Rubric, choose_rubric
from judging.models import Appointment, Judge, Measurement, Verdict, Withdrawal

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


class VerdictInForce(NamedTuple):
    id: int
    response: int
    task: str
    judge: Judge | None  # None for an overruling
    source: str
    scores: dict[str, Any]


def rubric_digest(protocol: Protocol, task: str, rubric: Rubric, judge: Judge) -> str:
    """A verdict given under another digest is out of date.

    Left out are the token limit, which changes no score, and the prompt's frame, so that an upgrade changes none.
    """
    judging = protocol.task(task).judge
    parameters = {**judge.request_parameters, "max_tokens": None}
    judge_input = judging.model_dump(include={"view", "options"}) if judging else None
    return digest_of([rubric.task, rubric.scales, rubric.with_audio, judge_input, judge.model, parameters])


def rubrics_in_force(protocol: Protocol) -> Callable[[Judge, str, str, tuple[str, ...]], str | None]:
    """A function that gives the digest under which a judge would now be asked, if at all. It remembers its answers."""

    @cache
    def in_force(judge: Judge, task: str, language: str, faults: tuple[str, ...]) -> str | None:
        rubric = choose_rubric(protocol, task, language, judge.takes_audio, faults)
        return rubric_digest(protocol, task, rubric, judge) if rubric else None

    return in_force


def settled_verdicts(challenge: Challenge) -> QuerySet[Verdict]:
    """Without failures, withdrawn ones, and those that we asked for before the response was last measured.

    A newer measurement may have changed what the judge is shown. If it has not, the next run copies from the cache.
    """
    newer = Measurement.objects.filter(response=OuterRef("response"), created_at__gt=OuterRef("created_at"))
    verdicts = Verdict.objects.filter(Q(rubric="") | ~Exists(newer), response__team__challenge=challenge)
    return verdicts.filter(withdrawal=None).exclude(status=Verdict.Status.UNSCORED)


def verdicts_in_force(challenge: Challenge, verdicts: QuerySet[Verdict] | None = None) -> Iterator[VerdictInForce]:
    """Oldest first, the settled verdicts that were given under the rubric and settings of today, by any judge.

    Scores and audit both start from these. `verdicts` narrows `settled_verdicts`.
    """
    verdicts = settled_verdicts(challenge) if verdicts is None else verdicts
    # The leaderboard waits for this. Parsing once is several times quicker than row by row, and so is sorting here.
    asked = ("response__item__task", "response__item__language", "judge_id", "source", "rubric", "faults_text")
    texts = {"scores_text": Cast("scores", TextField()), "faults_text": Cast("response__faults", TextField())}
    rows = sorted(read_rows(verdicts.order_by().annotate(**texts), "id", "response_id", "scores_text", *asked))
    parsed = from_json("[" + ",".join([row[2] for row in rows]) + "]")
    judges, rubric_in_force = Judge.objects.in_bulk(), rubrics_in_force(challenge.protocol)

    @cache
    def is_in_force(task: str, language: str, judge_id: int | None, rubric: str, faults: str) -> bool:
        judge = judges.get(judge_id)
        return judge is not None and rubric == rubric_in_force(judge, task, language, tuple(from_json(faults)))

    for (key, response, _, task, language, judge, source, rubric, faults), scores in zip(rows, parsed, strict=True):
        if not rubric or is_in_force(task, language, judge, rubric, faults):
            yield VerdictInForce(key, response, task, judges.get(judge), source, scores)


def counting_verdicts(
    challenge: Challenge,
    team: Team | None = None,
    responses: Collection[int | Response] | QuerySet[Response] | None = None,
    *,
    overrulings: bool = True,
) -> dict[int, CountingVerdict]:
    """By response: its last overruling, or else the last first-repeat verdict of a judge that is official for its task.

    Without `responses`, the current ones. A response that is absent is unscored, needs no verdict, or has only
    verdicts that are out of date. Without `overrulings`, what would count if nobody had overruled.
    """
    appointments = Appointment.objects.filter(challenge=challenge)
    official = {(each.judge_id, task) for each in appointments for task in each.official_tasks}
    verdicts = settled_verdicts(challenge).filter(repeat=0)
    verdicts = verdicts.filter(response__current=True) if responses is None else verdicts.filter(response__in=responses)
    if team is not None:
        verdicts = verdicts.filter(response__team=team)
    judged: dict[int, CountingVerdict] = {}
    overruled: dict[int, CountingVerdict] = {}
    for verdict_id, response_id, task, judge, source, scores in verdicts_in_force(challenge, verdicts):
        if judge and (judge.id, task) in official:
            judged[response_id] = CountingVerdict(verdict_id, scores, source, judge.name)
        elif overrulings and not judge:
            overruled[response_id] = CountingVerdict(verdict_id, scores, source, "")
    return {response_id: verdict for response_id, verdict in (judged | overruled).items() if verdict.scores}


def verdicts_of(response: Response) -> QuerySet[Verdict]:
    """All of a response's verdicts, failures included, newest first."""
    return (
        Verdict.objects.filter(response=response)
        .select_related("judge", "author", "withdrawal__author")
        .order_by("-id")
    )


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
    """Dimensions that are not named keep the scores they had. The overruled verdict stays on record.

    Overruling an overruling back to what the judge says withdraws both, so that the reply follows the judge again.
    """
    challenge = response.team.challenge
    check_scores(challenge.protocol, response.item.task, scores)
    if not (reason := reason.strip()):
        raise InputError("Give a reason for overruling the judge.")
    with transaction.atomic():
        lock(response.team)
        before = counting_verdicts(challenge, responses=[response.pk]).get(response.pk)
        wanted = {**(before.scores if before else {}), **scores}
        last = response.verdicts.filter(source=Verdict.Source.OVERRULING).last()
        unchanged = _agrees(response, wanted, before)
        if last and unchanged and (last.scores, last.comment, last.author) == (wanted, reason, author):
            # It was sent twice, and must not pin what it has just set free. One withdrawn since may be made again.
            withdrawn_since = Withdrawal.objects.filter(verdict=last).exclude(reason=reason)
            if not withdrawn_since.exists():
                return last
        judged = counting_verdicts(challenge, responses=[response.pk], overrulings=False).get(response.pk)
        verdict = Verdict.objects.create(
            response=response, source=Verdict.Source.OVERRULING, scores=wanted, comment=reason, author=author
        )
        if not unchanged and _agrees(response, wanted, judged):
            withdraw_verdict(verdict, reason=reason, author=author)
        else:
            message = Message(
                "Overruled the verdict on %(item)s of %(team)s: %(scores)s.",
                item=name_item(response.item),
                team=response.team.name,
                scores=", ".join(f"{key} = {score}" for key, score in scores.items()),
            )
            log_action(challenge, author, "verdict.overruled", message, reason, link=link_response(response))
    return verdict


def _agrees(response: Response, scores: Mapping[str, Score], verdict: CountingVerdict | None) -> bool:
    """Whether the scores that count are the verdict's. With no verdict, a label estimated from timing stands in."""
    judged = response.team.challenge.protocol.dimensions_of(response.item.task, "judge")
    given = {dimension.key: scores[dimension.key] for dimension in judged if dimension.key in scores}
    if verdict:
        return all(verdict.scores.get(key) == score for key, score in given.items())
    estimates = response.measurements.filter(current=True).values_list("values__label", flat=True)
    return len(given) == 1 and not set(given.values()).isdisjoint(estimates)


def describe_overruling(verdict: Verdict) -> Message:
    """What to tell the organizer who has just made it."""
    if Withdrawal.objects.filter(verdict=verdict).exists():
        return Message(
            "That is what stood before the overruling, so it is withdrawn. The reply follows the judge again."
        )
    if all(isinstance(score, str) for score in verdict.scores.values()):
        return Message("Your label now counts, whatever a judge says later, until it is withdrawn.")
    return Message("Your scores count now, whatever a judge says later, until the overruling is withdrawn.")


def check_scores(protocol: Protocol, task: str, scores: Mapping[str, Score]) -> None:
    if not scores:
        raise InputError("A verdict needs at least one score.")
    dimensions = {dimension.key: dimension for dimension in protocol.dimensions_of(task)}
    for key, score in scores.items():
        if key not in dimensions:
            raise InputError("Task %(task)s has no dimension “%(dimension)s”.", task=task, dimension=key)
        if isinstance(score, bool) or score not in dimensions[key].values:
            raise InputError("“%(score)s” is not on the scale of %(dimension)s.", score=str(score), dimension=key)
