"""Deciding an appeal: with an answer alone, with an overruling, or by asking the judge once more."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from challenge.common.problems import InputError, Message
from challenge.domain.announcements import announce
from challenge.jobs.queue import JobSpec, enqueue
from challenge.models import Job, Response, User
from challenge.models.log import log_action
from challenge.protocol import Dimension
from challenge.protocol.schema import Score
from challenge.storage.consistency import lock
from judging.domain.judges import can_be_asked
from judging.domain.verdict_jobs import give_verdict
from judging.domain.verdicts import counting_verdicts, overrule
from judging.models import Judge, Verdict
from scoring.models import Appeal
from scoring.models.appeals import APPEAL_CHARACTERS

JOB_KIND = "appeal.verdict"


def contestable_dimensions(response: Response) -> list[Dimension]:
    """Those on which a verdict decides the reply's score. Ratings and penalties are corrected on their own pages."""
    judged = response.team.challenge.protocol.dimensions_of(response.item.task, "judge")
    return [each for each in judged if response.current and not each.is_penalised(response.faults)]


def judged_scores(response: Response) -> dict[str, Any]:
    """What counts on those dimensions now."""
    counting = counting_verdicts(response.team.challenge, responses=[response.pk]).get(response.pk)
    scores = counting.scores if counting else {}
    return {each.key: scores[each.key] for each in contestable_dimensions(response) if each.key in scores}


def obstacle_to_overruling(response: Response) -> Message | None:
    if not response.current:
        return Message("The contested reply no longer counts, so this appeal can only be answered.")
    if not contestable_dimensions(response):
        return Message("No verdict enters this reply's score. Correct its ratings or its penalty, and then answer.")
    return None


def obstacle_to_judging(response: Response) -> Message | None:
    if obstacle := obstacle_to_overruling(response):
        return obstacle
    if response.appeals.filter(state=Appeal.State.REJUDGED).exists():
        return Message("A reply is judged again only once, and this one has been.")
    if _judge_of(response) is None:
        return Message("What counts for this reply is not the verdict of a judge that can be asked again.")
    return None


def _judge_of(response: Response) -> Judge | None:
    counting = counting_verdicts(response.team.challenge, responses=[response.pk]).get(response.pk)
    judge = Judge.objects.filter(verdicts=counting.id).first() if counting else None
    return judge if judge and can_be_asked(judge) else None


@transaction.atomic
def answer_appeal(appeal: Appeal, answer: str, by: User | None = None) -> Appeal:
    """Changes no score."""
    return _close(_take(appeal, answer, by), Appeal.State.ANSWERED)


@transaction.atomic
def overrule_on_appeal(appeal: Appeal, scores: Mapping[str, Score], answer: str, by: User | None = None) -> Appeal:
    appeal = _take(appeal, answer, by)
    response = appeal.response
    if obstacle := obstacle_to_overruling(response):
        raise InputError(obstacle.template)
    if not scores.keys() <= {each.key for each in contestable_dimensions(response)}:
        known = ", ".join(each.key for each in contestable_dimensions(response))
        raise InputError("Only these dimensions can be overruled here: %(known)s.", known=known)
    appeal.before = judged_scores(response)
    if appeal.before | dict(scores) == appeal.before:
        raise InputError("These scores count already. Change one, or only answer.")
    # An overruling's reason goes into the archive, where the answer must not.
    overrule(response, scores, reason=f"Appeal {appeal.number}", author=by)
    appeal.after = judged_scores(response)
    return _close(appeal, Appeal.State.OVERRULED)


@transaction.atomic
def judge_again(appeal: Appeal, answer: str, by: User | None = None) -> Appeal:
    """The judge gets the same prompt, and nothing of the appeal. Its new verdict counts, be it better or worse."""
    appeal = _take(appeal, answer, by)
    if obstacle := obstacle_to_judging(appeal.response):
        raise InputError(obstacle.template)
    judge = _judge_of(appeal.response)
    assert judge is not None
    payload = {"judge": judge.pk, "response": appeal.response_id, "repeat": 0, "label": judge.name, "again": True}
    spec = JobSpec(JOB_KIND, str(appeal.pk), payload, "judge", judge.pool, judge.concurrency, judge.tries)
    appeal.state, appeal.before = Appeal.State.JUDGING, judged_scores(appeal.response)
    appeal.job = enqueue(spec, appeal.challenge)
    appeal.save()
    message = Message("Sent appeal %(number)s to the judge.", number=appeal.number)
    log_action(appeal.challenge, by, "appeal.judging", message, link=appeal.get_absolute_url())
    return appeal


def run_appeal_job(job: Job) -> None:
    give_verdict(job)
    verdict = job.verdicts.filter(status=Verdict.Status.SCORED).first()
    if verdict is None:
        raise InputError("The judge was not asked, as the reply has changed or needs no verdict.")
    with transaction.atomic():
        if appeal := _awaiting(job):
            appeal.after = {key: verdict.scores[key] for key in appeal.before if key in verdict.scores}
            _close(appeal, Appeal.State.REJUDGED)


def reopen_appeal(job: Job) -> None:
    """The judge gave no verdict, so the old one stands and the appeal is back in the queue."""
    if appeal := _awaiting(job):
        appeal.state, appeal.before, appeal.decided_by = Appeal.State.OPEN, {}, None
        appeal.save()


def _awaiting(job: Job) -> Appeal | None:
    return Appeal.objects.select_for_update(no_key=True).filter(job=job, state=Appeal.State.JUDGING).first()


def _take(appeal: Appeal, answer: str, by: User | None) -> Appeal:
    """Locks the team too, so that no new version arrives in the middle of the decision."""
    if not 0 < len(answer.strip()) <= APPEAL_CHARACTERS:
        raise InputError("Give the team an answer of at most %(limit)s characters.", limit=APPEAL_CHARACTERS)
    lock(appeal.response.team)
    appeal = lock(appeal)
    if appeal.state != Appeal.State.OPEN:
        raise InputError("Appeal %(number)s has been dealt with already.", number=appeal.number)
    appeal.answer, appeal.decided_by = answer.strip(), by
    return appeal


def _close(appeal: Appeal, state: str) -> Appeal:
    challenge, by = appeal.challenge, appeal.decided_by
    appeal.state, appeal.decided_at = state, timezone.now()
    appeal.save()
    message = Message("Appeal %(number)s has been decided.", number=appeal.number)
    log_action(challenge, by, f"appeal.{state}", message, appeal.answer, link=appeal.get_absolute_url())
    link = reverse("team-appeals", args=[challenge.slug])
    announce(challenge, message, appeal.answer, team=appeal.response.team, link=link, by=by)
    return appeal
