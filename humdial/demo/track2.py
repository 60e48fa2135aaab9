"""The Track II sample: scripted recordings, measured for real, and labelled by a fallible simulated judge."""

import random
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from challenge.jobs.execution import run_due_jobs
from challenge.jobs.runs import start_run
from challenge.models import Challenge, Response, Team
from humdial.demo.challenges import import_corpus
from humdial.demo.corpus import build_track2
from humdial.demo.progress import Step, progress
from judging.domain.judges import make_official, simulated_judge
from judging.domain.verdicts import draft_verdict
from judging.models import Verdict

NAME = "Track II sample"
LEVELS = {"Attentive": "L2", "Jumpy": "L1", "Stubborn": "L0"}
REASONS = {
    "C_RESPOND": {
        "en": "Simulated: the system breaks off and takes up what was said.",
        "zh": "（模拟）系统停下来，回应了刚才的话。",
    },
    "C_RESUME": {
        "en": "Simulated: the system talks on through the event, as in the clean run.",
        "zh": "（模拟）系统在事件发生时继续说话，与无干扰时相同。",
    },
    "C_UNKNOWN": {
        "en": "Simulated: the system says nothing after the event.",
        "zh": "（模拟）事件之后系统没有再说话。",
    },
}
# The simulated judge errs on purpose, so that the review list has something to show.
MISTAKE_RATE = 0.04


def build_track2_sample(name: str = NAME, count: int = 3) -> Challenge:
    """Returns once the leaderboard is complete. It needs no worker, endpoint or speech recogniser."""
    progress.step = Step.TRACK2_IMPORT
    with TemporaryDirectory() as folder:
        outcomes = build_track2(Path(folder), count, transcripts=True, light=True)
        statuses = {"Stubborn": Team.Status.BASELINE}
        options = {"transcripts": True}
        challenge = import_corpus(name, "humdial-track2", Path(folder), statuses, options, hardware="Scripted audio")
    for team, level in LEVELS.items():
        challenge.teams.filter(name=team).update(architecture_level=level)
    progress.step = Step.TRACK2_MEASURE
    start_run(challenge, stages=["measure"])
    run_due_jobs()
    _simulate_labels(challenge, outcomes)
    return challenge


def _simulate_labels(challenge: Challenge, outcomes: Mapping[str, str]) -> None:
    judge, chance = simulated_judge("Simulated labeller"), random.Random(2026)
    make_official(challenge, judge)
    labelled = challenge.protocol.dimension("behaviour").tasks
    responses = Response.objects.filter(team__challenge=challenge, item__task__in=labelled)
    verdicts = []
    for response in responses.select_related("team__challenge", "item"):
        item = response.item
        scripted = outcomes[f"{response.team.name}/{item.language}/{item.task}/{item.key}"]
        label = scripted if scripted in REASONS else "C_UNKNOWN"
        if scripted in REASONS and chance.random() < MISTAKE_RATE:
            label = "C_RESUME" if label == "C_RESPOND" else "C_RESPOND"
        reason = REASONS[label][item.language]
        verdicts.append(draft_verdict(response, judge, {"behaviour": label}, {"behaviour": reason}))
    Verdict.objects.bulk_create(verdicts)
