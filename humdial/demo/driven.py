"""A simulated system that the real driver plays the Track I sample to."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import numpy.typing as npt
from django.utils import timezone

from challenge.domain.imports import Source, queue_submission
from challenge.domain.teams import add_team
from challenge.models import Challenge
from driving.adapters.python_object import KIND, ObjectTurns
from driving.domain.drives import inputs_of
from driving.interfaces.settings import SystemSettings
from driving.interfaces.turns import Exchange, Turn
from driving.models import Drive
from driving.run.drive import drive_testset
from humdial.demo.challenges import finish_import
from humdial.demo.corpus.lines import LANGUAGES, samples_of, text_of
from humdial.demo.corpus.track1 import EMOTIONS, HEARD_TURN, TRACK1_TEAMS, Habits, reply_line

MODEL = "Simulated system, which answers with recorded lines"


class RecordedLines:
    """Like any live system it gets only audio. It knows each story by the loudness contour of its first line."""

    def __init__(self, habits: Habits) -> None:
        self.habits = habits

    async def reply(self, turn: Turn, history: Sequence[Exchange]) -> str | tuple[str, npt.NDArray[np.float32], int]:
        first = (history[0][0] if history else turn).speech
        assert first
        heard, known = _contour(first.samples), _first_lines(first.rate)
        language, story = max(known, key=lambda name: float(known[name] @ heard))
        line, rate = reply_line(self.habits, language, story, len(history) + 1), self.habits.rate
        if len(history) + 1 != HEARD_TURN:
            return text_of(line)
        return text_of(line), samples_of(line, round(rate / self.habits.speed)), rate


class _FreeTurns(ObjectTurns):
    resumes = False  # Its turns cost nothing, so the driver need not save each one against a crash.


@cache
def _first_lines(rate: int) -> dict[tuple[str, int], npt.NDArray[np.float32]]:
    names = [(language, story) for language in LANGUAGES for story in EMOTIONS]
    return {(language, story): _contour(samples_of(f"{language}-user-d{story}t1", rate)) for language, story in names}


def _contour(samples: npt.NDArray[np.float32]) -> npt.NDArray[np.float32]:
    loudness = np.abs(samples)
    loud = np.flatnonzero(loudness > loudness.max() / 10)
    contour = np.add.reduceat(loudness[: loud[-1]], np.linspace(loud[0], loud[-1], 33, dtype=int)[:-1])
    return np.asarray(contour / np.linalg.norm(contour), np.float32)


def drive_sample(challenge: Challenge, name: str) -> None:
    """A Python object cannot be stored as a live system, so this does in place what a drive's jobs would do."""
    system = _FreeTurns(SystemSettings(kind=KIND, model=MODEL), RecordedLines(TRACK1_TEAMS[name]))
    drive = Drive.objects.create(team=add_team(challenge, name), system_name=f"{name} (simulated)")
    with TemporaryDirectory() as folder:
        record = drive_testset(inputs_of(challenge), system, Path(folder))
        drive.submission = queue_submission(drive.team, Source(Path(folder), drive.system_name), driven_here=True)
        finish_import(drive.submission.job)
    drive.state, drive.total, drive.done, drive.finished_at = (
        Drive.State.DONE,
        record.takes,
        record.done,
        timezone.now(),
    )
    drive.save()
