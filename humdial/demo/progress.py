"""How far the first start has got. The command reports it here, and the web threads of its process read it."""

import secrets
from dataclasses import dataclass, field
from enum import Enum

from challenge.common.problems import Message


class Step(Enum):
    TRACK1_IMPORT = Message("Track I: import a test set and four teams' replies")
    TRACK1_DRIVE = Message("Track I: play the test set to a live system")
    TRACK1_EVIDENCE = Message("Track I: simulate the judges and raters")
    TRACK1_RELEASE = Message("Track I: break a tie and freeze a release")
    TRACK2_IMPORT = Message("Track II: import a test set and three teams' recordings")
    TRACK2_MEASURE = Message("Track II: measure when each system speaks")


@dataclass
class Progress:
    step: Step = Step.TRACK1_IMPORT
    # The path at which to watch. Only the terminal shows it, so it may lead to the organizer's link at the end.
    entrance: str = field(default_factory=lambda: f"/?start={secrets.token_urlsafe(24)}")
    organizer_link: str = ""  # empty until the samples are whole


progress = Progress()
