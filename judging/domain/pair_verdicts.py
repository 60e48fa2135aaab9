"""Asking a judge which of two replies is better. Such a verdict enters no score."""

from collections.abc import Sequence
from dataclasses import dataclass

from challenge.common.problems import Message
from challenge.common.text import digest_of
from challenge.jobs.queue import JobSpec
from challenge.models import Job, Response
from challenge.protocol import Dimension, Protocol
from judging.domain.exhibits import build_exhibit
from judging.domain.judge_requests import address_of
from judging.domain.verdict_jobs import ask_judge, check_askable, give_up
from judging.domain.verdicts import rubric_digest
from judging.llm.exhibits import NotReady
from judging.llm.pairs import write_pair_prompt, write_pair_rubric
from judging.models import Judge, PairVerdict

JOB_KIND = "judge.pair"
QUESTION_FIELDS = {"key", "title", "question", "tasks", "scored_by", "needs"}


@dataclass(frozen=True)
class PairQuestions:
    """What is asked about the pairs of one task and language."""

    task: str
    language: str
    questions: Sequence[Dimension]
    ties: bool

    def digest(self, protocol: Protocol, judge: Judge) -> str | None:
        """A verdict under another digest is out of date. None if this judge can answer none of the questions."""
        rubric = write_pair_rubric(self.questions, self.language, judge.takes_audio, self.ties)
        return rubric_digest(protocol, self.task, rubric, judge) if rubric else None


def pair_job(judge: Judge, first: int, second: int, asked: PairQuestions, digest: str) -> JobSpec:
    questions = [each.model_dump(mode="json", include=QUESTION_FIELDS) for each in asked.questions]
    payload = {"judge": judge.pk, "response": first, "second": second, "questions": questions, "ties": asked.ties}
    return JobSpec(
        kind=JOB_KIND,
        key=f"{judge.pk}/{first}/{second}/{digest[:16]}",
        payload={**payload, "label": judge.name},
        queue="judge",
        pool=judge.pool,
        pool_limit=judge.concurrency,
        max_attempts=judge.tries,
    )


def give_pair_verdict(job: Job) -> None:
    judge = Judge.objects.filter(pk=job.payload["judge"]).first()
    keys = job.payload["response"], job.payload["second"]
    responses = Response.objects.select_related("item", "team__challenge").filter(current=True).in_bulk(keys)
    earlier = list(job.pair_verdicts.values_list("status", "settings"))
    if judge is None or len(responses) < 2 or any(status != PairVerdict.Status.UNSCORED for status, _ in earlier):
        return
    check_askable(judge)
    first, second = (responses[key] for key in keys)
    protocol, item = first.team.challenge.protocol, first.item
    questions = list(map(Dimension.model_validate, job.payload["questions"]))
    rubric = write_pair_rubric(questions, item.language, judge.takes_audio, job.payload["ties"])
    if rubric is None:
        return
    verdict = PairVerdict(first=first, second=second, judge=judge, job=job, model=judge.model)
    verdict.rubric, verdict.settings = rubric_digest(protocol, item.task, rubric, judge), judge.request_parameters
    try:
        one, other = (build_exhibit(protocol, each, fallback="dialogue") for each in (first, second))
    except NotReady as error:
        give_up(verdict, error.message)
    hears = bool(rubric.with_audio and one and one.recordings and other and other.recordings)
    if one is None or other is None or not (hears or (one.reply and other.reply and one.sections != other.sections)):
        # People heard a difference that this judge cannot be shown, so any choice of its own would be by position.
        verdict.status = PairVerdict.Status.SKIPPED
    elif not hears and any("audio" in each.needs for each in rubric.dimensions):
        give_up(verdict, Message("A question is about the sound, and the judge's input holds no recording."))
    else:
        prompt = write_pair_prompt(rubric, one, other)
        verdict.prompt = str(prompt)
        verdict.cache_key = digest_of([address_of(judge), verdict.rubric, verdict.prompt])
        judged = "\n".join(section.text for section in (*one.sections, *other.sections))
        ask_judge(verdict, job, judge, rubric, prompt, judged, [settings for _, settings in earlier])
    PairVerdict.objects.bulk_create([verdict], ignore_conflicts=True)  # As with any verdict, the first stands.
