"""Testing a judge before it is trusted: can it tell plainly good replies from plainly bad ones?"""

import tomllib
from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files

from django.db import transaction

from challenge.jobs.queue import JobSpec, enqueue, progress_reporter, release_connection
from challenge.models import Challenge, Job
from challenge.problems import InputError, Message
from challenge.protocol import Dimension, Settings, Text
from challenge.textfiles import digest_of
from judging.judges import can_be_asked, default_judge
from judging.llm.asking import ask, endpoint_of
from judging.llm.client import JudgeError
from judging.llm.dialect import Question
from judging.llm.dialogue import SCORED_REPLY, USER
from judging.llm.parsing import parse_reply
from judging.llm.prompts import delimit, write_rubric
from judging.models import Judge, Trial

LANGUAGES = ("en", "zh")
MISSES_ALLOWED = 1  # of all pairs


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
    def complete(self) -> bool:
        return len(self.outcomes) == self.total

    @property
    def passed(self) -> bool:
        return self.complete and self.told_apart >= self.total - MISSES_ALLOWED


@cache
def load_script() -> Script:
    return Script(**tomllib.loads(files("judging.llm").joinpath("trial.toml").read_text(encoding="utf-8")))


def start_trial(judge: Judge) -> Trial:
    """Returns the trial that is under way, if there is one."""
    if not can_be_asked(judge):
        raise InputError("%(judge)s has no endpoint to ask.", judge=judge.name)
    spec = JobSpec("judge.trial", str(judge.pk), queue="judge", pool=judge.pool, pool_limit=judge.concurrency)
    with transaction.atomic():
        trial, _ = Trial.objects.get_or_create(job=enqueue(spec), defaults={"judge": judge, "setup": _setup(judge)})
    return trial


def run_trial(job: Job) -> None:
    trial = Trial.objects.select_related("judge").get(job=job)
    script, report_progress = load_script(), progress_reporter(job)
    cases = [(position, language) for language in LANGUAGES for position in range(len(script.pairs))]
    for position, language in cases[len(trial.outcomes) :]:
        pair = script.pairs[position]
        release_connection()
        try:
            good, bad = (_score(trial.judge, language, pair.user, reply) for reply in (pair.good, pair.bad))
        except JudgeError as error:
            trial.error = error.message.to_json()
            trial.save()
            return
        trial.outcomes.append(asdict(Outcome(position, language, good, bad)))
        trial.save()
        report_progress(len(trial.outcomes), len(cases))


def last_trial(judge: Judge) -> TrialResult | None:
    """A trial made with another model or other parameters says nothing about this judge."""
    trial = judge.trials.filter(setup=_setup(judge)).select_related("job").first()
    return TrialResult(trial, [Outcome(**outcome) for outcome in trial.outcomes]) if trial else None


def trial_warnings(challenge: Challenge) -> list[Message]:
    """To be shown before a run: one for each judge that it would ask and that failed its test."""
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
    parts = (
        delimit(USER.pick(language).format(number=1), user.pick(language)),
        delimit(SCORED_REPLY.pick(language), reply.pick(language)),
    )
    question = Question(rubric.instructions, parts, rubric.schema, judge.request_parameters)
    try:
        judgement = ask(endpoint_of(judge), question, lambda answer: parse_reply(answer.text, rubric.dimensions))
    except InputError:
        return None
    return float(judgement.scores[script.dimension.key])


def _setup(judge: Judge) -> str:
    return digest_of([endpoint_of(judge).url, judge.model, judge.request_parameters])
