"""The two stages of a run that measure: first all that needs no recogniser, then transcription."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from challenge.common import registry
from challenge.common.problems import InputError, Message, Problem
from challenge.domain.dev_phases import responses_to_score
from challenge.jobs.queue import JobSpec, StopRun
from challenge.jobs.runs import SkipStage, Stage
from challenge.models import Challenge, Job, Response, Run
from challenge.services.http import ServiceError
from judging.domain.measurements import (
    StoredAnalyses,
    measure_response,
    reopen_wrong_transcripts,
    signature_of,
    transcribe_ahead,
)
from judging.domain.retries import retry_later
from judging.domain.transcriber_choice import chosen_transcriber, wants_transcripts
from judging.models import Measurement
from judging.speech.transcribers import Transcriber

MEASURE_JOB, TRANSCRIBE_JOB = "speech.measure", "speech.transcribe"
# A job takes all teams' responses to its items, so the user's side is analysed once. Such a job takes seconds.
ITEMS_PER_JOB = 10
HEARD_TOGETHER = 8  # responses that a local model transcribes at once. A job that transcribes has about as many.
POOL_LIMIT = 10_000  # This is no real limit. The pool exists so that its jobs wait for a busy server together.


@dataclass(frozen=True)
class Work:
    item_id: int
    response_id: int
    scorers: list[str]


@dataclass(frozen=True)
class Backlog:
    """What one of the two stages has still to do in a challenge."""

    challenge: Challenge
    transcriber: Transcriber | None = None  # None for the first stage
    optional_words: bool = False
    run: Run | None = None

    def find(self, item_ids: list[int] | None = None) -> Iterator[Work]:
        responses = responses_to_score(self.challenge, self.run)
        if item_ids is not None:
            responses = responses.filter(item__in=item_ids)
        measurements = Measurement.objects.filter(response__in=responses, current=True)
        rows = measurements.values_list("response", "scorer", "signature", "transcriber", "lacks_words")
        done = {row[:3] for row in rows.iterator() if self._has_its_words(*row[3:])}
        signatures = {
            task.key: {name: signature_of(name, task) for name in task.scorers if self._runs(name)}
            for task in self.challenge.protocol.tasks
        }
        for item_id, response_id, task in responses.order_by("item_id", "id").values_list("item", "id", "item__task"):
            due = [name for name, signature in signatures[task].items() if (response_id, name, signature) not in done]
            if due:
                yield Work(item_id, response_id, due)

    def _runs(self, scorer: str) -> bool:
        words = registry.scorers[scorer].words
        if self.transcriber is None:
            return bool(words != "required")
        return bool(words == "required" or (words == "optional" and self.optional_words))

    def _has_its_words(self, transcriber: str, lacks_words: bool) -> bool:
        return self.transcriber is None or (not lacks_words and transcriber in ("", self.transcriber.signature))


def plan_measuring(run: Run) -> Iterator[JobSpec]:
    return _jobs(run, MEASURE_JOB, Backlog(run.challenge, run=run))


def plan_transcription(run: Run) -> Iterator[JobSpec]:
    challenge = run.challenge
    transcriber = chosen_transcriber() or Transcriber()
    reopen_wrong_transcripts(challenge, transcriber)
    backlog = Backlog(challenge, transcriber, wants_transcripts(challenge), run)
    wordless = Measurement.objects.filter(response__team__challenge=challenge, current=True, lacks_words=True)
    if not backlog.optional_words and "required" not in word_needs(challenge) and wordless.exists():
        raise SkipStage(
            Message(
                "Nothing was transcribed, as no judge needs the words. To have them, choose a transcriber under "
                "Transcripts or set HUMDIAL_ASR_MODEL."
            )
        )
    return _jobs(run, TRANSCRIBE_JOB, backlog)


def _jobs(run: Run, kind: str, backlog: Backlog) -> Iterator[JobSpec]:
    responses = Counter(work.item_id for work in backlog.find())
    items, size = list(responses), ITEMS_PER_JOB
    if backlog.transcriber:
        size = 1 if backlog.transcriber.url else math.ceil(HEARD_TOGETHER / max(responses.values(), default=1))
    for first in range(0, len(items), size):
        payload = {"items": items[first : first + size], "optional_words": backlog.optional_words}
        yield JobSpec(kind, f"{run.pk}/{items[first]}", payload, queue="speech", pool=kind, pool_limit=POOL_LIMIT)


def measure_items(job: Job) -> dict[str, int]:
    """Looks again at what is due, so that a job which was interrupted goes on where it stopped."""
    challenge = Challenge.objects.get(jobs=job)
    transcriber = (chosen_transcriber() or Transcriber()) if job.kind == TRANSCRIBE_JOB else None
    found = Backlog(challenge, transcriber, job.payload["optional_words"], job.run).find(job.payload["items"])
    scorers = {work.response_id: work.scorers for work in found}
    responses = Response.objects.filter(pk__in=scorers).select_related("item").order_by("item_id", "id")
    protocol, cache = challenge.protocol, StoredAnalyses()
    due = [(response, protocol.task(response.item.task), scorers[response.pk]) for response in responses]
    problems: list[Problem] = []
    for place, (response, task, names) in enumerate(due):
        try:
            if transcriber and not transcriber.url and place % HEARD_TOGETHER == 0:
                transcribe_ahead(due[place : place + HEARD_TOGETHER], cache, transcriber)
            measure_response(response, task, names, cache, transcriber)
        except ServiceError as error:
            cache.save()
            retry_later(job, error, whole_pool=True)
            raise StopRun(error.message) from error  # Thousands of other jobs would fail in the same way.
        except InputError as error:  # one response's problem must not cost the others their measurements
            problems.append(Problem("error", error.message, f"{response.team}: {response.item}"))
    if problems:
        raise InputError.of(problems)
    return {"responses": len(due)}


def word_needs(challenge: Challenge) -> set[str]:
    return {registry.scorers[name].words for task in challenge.protocol.tasks for name in task.scorers}


def can_use_words(challenge: Challenge) -> bool:
    return bool(word_needs(challenge) - {"unused"})


MEASURE = Stage(
    Message("Measure"),
    order=10,
    plan=plan_measuring,
    applies=lambda challenge: bool(word_needs(challenge) - {"required"}),
)
TRANSCRIBE = Stage(Message("Transcribe"), order=20, plan=plan_transcription, applies=can_use_words)
