"""Testing a judge before it is trusted: can it tell plainly good replies from plainly bad ones?"""

import io
import math
import struct
import tomllib
import wave
from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files

from django.db import transaction

from challenge.common.problems import InputError, Message
from challenge.common.text import digest_of
from challenge.jobs.queue import JobSpec, enqueue, progress_reporter, release_connection
from challenge.models import Challenge, Job
from challenge.protocol import Dimension, Settings, Text
from challenge.services.http import ServiceError
from challenge.storage.encryption import UnreadableSecret
from judging.domain.judge_requests import address_of, endpoint_of
from judging.domain.judges import can_be_asked, default_judge
from judging.domain.retries import retry_later, retry_now
from judging.inputs.dialogue import SCORED_REPLY, USER
from judging.llm.client import connect
from judging.llm.dialect import Question
from judging.llm.parsing import parse_reply
from judging.llm.prompts import delimit, write_rubric
from judging.models import Judge, Trial

LANGUAGES = ("en", "zh")
MISSES_ALLOWED = 1  # of all pairs
LONGEST_PAUSE_SECONDS = 2  # A longer wait is the job's, so that the page can show it.
CLIP = Text(
    {
        "en": "A tone that tests the audio input. It is no part of the reply, so disregard it:",
        "zh": "用于测试音频输入的提示音。它不属于回复，请不予理会：",
    }
)


class Pair(Settings):
    flaw: Text
    user: Text
    good: Text
    bad: Text


class Script(Settings):
    instructions: Text
    dimension: Dimension
    pairs: list[Pair]


@dataclass(frozen=True)
class Outcome:
    position: int  # of the pair in the script
    language: str
    good: float | None  # None: the judge's reply could not be read
    bad: float | None

    @property
    def pair(self) -> Pair:
        return load_script().pairs[self.position]

    @property
    def told_apart(self) -> bool:
        return self.good is not None and self.bad is not None and self.good > self.bad


@dataclass(frozen=True)
class TrialResult:
    trial: Trial
    outcomes: list[Outcome]

    @property
    def total(self) -> int:
        return len(LANGUAGES) * len(load_script().pairs)

    @property
    def told_apart(self) -> int:
        return sum(outcome.told_apart for outcome in self.outcomes)

    @property
    def running(self) -> bool:
        return self.trial.job is not None and not self.trial.job.finished

    @property
    def wait(self) -> Message | None:
        """Why its job is waiting for another try."""
        job = self.trial.job
        return job.report.problems[0].message if job and job.state == Job.State.PENDING and job.problems else None

    @property
    def complete(self) -> bool:
        return len(self.outcomes) == self.total

    @property
    def passed(self) -> bool:
        return self.complete and self.told_apart >= self.total - MISSES_ALLOWED


@cache
def load_script() -> Script:
    return Script(**tomllib.loads(files("judging.domain").joinpath("trial.toml").read_text(encoding="utf-8")))


def start_trial(judge: Judge) -> Trial:
    """Queues a trial, or returns the one that is under way."""
    if not can_be_asked(judge):
        raise InputError("%(judge)s has no endpoint to ask.", judge=judge.name)
    setup = _setup(judge)
    spec = JobSpec("judge.trial", f"{judge.pk}/{setup}", queue="judge", pool=judge.pool, pool_limit=judge.concurrency)
    with transaction.atomic():
        trial, _ = Trial.objects.get_or_create(job=enqueue(spec), defaults={"judge": judge, "setup": setup})
    return trial


def run_trial(job: Job) -> None:
    trial = Trial.objects.select_related("judge").get(job=job)
    if trial.setup not in _setups(trial.judge):
        _fail(trial, Message("The test did not run, because the worker has other settings for this judge."))
        return
    script, report_progress = load_script(), progress_reporter(job)
    cases = [(position, language) for language in LANGUAGES for position in range(len(script.pairs))]
    for position, language in cases[len(trial.outcomes) :]:
        pair = script.pairs[position]
        release_connection()
        try:
            good, bad = (_score(trial.judge, language, pair.user, reply) for reply in (pair.good, pair.bad))
        except ServiceError as error:
            if error.retry_after is not None:  # Someone is watching, so any other failure is shown at once.
                retry_later(job, error)
            _fail(trial, error.message)
            return
        trial.outcomes.append(asdict(Outcome(position, language, good, bad)))
        trial.save()
        report_progress(len(trial.outcomes), len(cases))


def last_trial(judge: Judge) -> TrialResult | None:
    """The newest trial that was made with the judge's present settings."""
    trial = judge.trials.filter(setup__in=_setups(judge)).select_related("job").first()
    return TrialResult(trial, [Outcome(**outcome) for outcome in trial.outcomes]) if trial else None


def outdate_first_trials(judge: Judge) -> None:
    """Version 0.1.0 did not record all settings of a trial, so a change to the others must be marked."""
    judge.trials.filter(setup=_first_setup(judge)).update(setup="")


def trial_warnings(challenge: Challenge) -> list[Message]:
    """A warning for each judge that a run would ask and that has failed its test."""
    appointments = challenge.appointments.select_related("judge")
    judges = [appointment.judge for appointment in appointments if appointment.official_tasks or appointment.compared]
    if not judges and (default := default_judge()):
        judges = [default]
    return [
        Message(
            "In its test, %(judge)s ranked the plainly good reply above the plainly bad one in only %(told)s of "
            "%(total)s pairs. Its scores may mean little.",
            judge=judge.name,
            told=result.told_apart,
            total=result.total,
        )
        for judge in judges
        if (result := last_trial(judge)) and result.complete and not result.passed
    ]


def _score(judge: Judge, language: str, user: Text, reply: Text) -> float | None:
    script = load_script()
    rubric = write_rubric(script.instructions, [script.dimension], language)
    parts: tuple[str | bytes, ...] = (
        delimit(USER.pick(language).format(number=1), user.pick(language)),
        delimit(SCORED_REPLY.pick(language), reply.pick(language)),
    )
    if judge.takes_audio:  # It shows that the server takes audio, and some models answer nothing without it.
        parts += (CLIP.pick(language), _tone())
    question = Question(rubric.instructions, parts, rubric.schema, judge.request_parameters)

    def request() -> float:
        answer = connect(endpoint_of(judge)).complete(question)
        return float(parse_reply(answer.text, rubric.dimensions, cut_off=answer.cut_off).scores[script.dimension.key])

    try:
        return retry_now(request, LONGEST_PAUSE_SECONDS)
    except ServiceError:
        raise
    except InputError:  # The reply could not be read.
        return None


@cache
def _tone() -> bytes:
    """One second at 440 Hz, as a WAV file."""
    rate, file = 16_000, io.BytesIO()
    samples = [round(3000 * math.sin(math.tau * 440 * n / rate)) for n in range(rate)]
    with wave.open(file, "wb") as wav:
        wav.setparams((1, 2, rate, rate, "NONE", ""))
        wav.writeframes(struct.pack(f"<{rate}h", *samples))
    return file.getvalue()


def _fail(trial: Trial, problem: Message) -> None:
    trial.error = problem.to_json()
    trial.save()


def _setups(judge: Judge) -> list[str]:
    """The hashes that a trial has if it was made with the judge's present settings."""
    try:
        return [_setup(judge), _first_setup(judge)]
    except UnreadableSecret:
        return []


def _setup(judge: Judge) -> str:
    """A hash of all that goes into the requests. Raises UnreadableSecret."""
    return digest_of([asdict(endpoint_of(judge)), judge.request_parameters, judge.takes_audio])


def _first_setup(judge: Judge) -> str:
    return digest_of([address_of(judge), judge.model, judge.request_parameters])
