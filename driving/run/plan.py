"""What a drive is asked to do, and what it reports while it runs."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import IO

from challenge.common.problems import InputError, Message
from challenge.protocol import Protocol
from challenge.readers.intake import ItemData
from driving.interfaces.settings import SystemSettings
from driving.interfaces.system import Usage


@dataclass(frozen=True)
class Inputs:
    """A test set, whether it was read from a package or from the database."""

    protocol: Protocol
    items: Sequence[ItemData]
    open_audio: Callable[[str], AbstractContextManager[IO[bytes]]]  # by hash; called in threads

    def read_audio(self, sha256: str) -> bytes:
        with self.open_audio(sha256) as file:
            return file.read()


@dataclass(frozen=True)
class DriveOptions:
    concurrency: int | None = None  # by default the kind's usual one
    sample: int | None = None  # this many items, spread over the languages and tasks
    seed: int = 0
    tasks: Sequence[str] = ()  # only these; by default all
    tries: int = 6  # for each take
    give_up: bool = False  # takes that still fail count as missing replies, so that the package can be scored
    simulated_user: SystemSettings | None = None  # a cascade, which plays the user of interactive dialogues

    def __post_init__(self) -> None:
        for name in ("concurrency", "sample", "tries"):
            if (value := getattr(self, name)) is not None and value < 1:
                raise InputError("%(name)s must be a whole number above 0.", name=name)


@dataclass(frozen=True)
class Progress:
    """Counts are of takes: dialogues, or recordings."""

    total: int
    done: int
    failed: int
    seconds_to_send: float  # of the user's audio, in the takes that are left
    seconds_left: float | None = None  # until the end, once it can be estimated
    usage: Usage = field(default_factory=dict)
    is_trial: bool = False  # one take is being tried, before the others start
    last_problem: Message | None = None  # why the latest failed try failed
