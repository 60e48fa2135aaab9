"""What a drive is asked to do, and what it reports while it runs."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import IO

from challenge.protocol import Protocol
from challenge.readers.intake import ItemData
from driving.interfaces.system import Usage


@dataclass(frozen=True)
class Inputs:
    """A test set, whether it was read from a package or from the database."""

    protocol: Protocol
    items: Sequence[ItemData]
    open_audio: Callable[[str], AbstractContextManager[IO[bytes]]]  # by hash; called in threads


@dataclass(frozen=True)
class DriveOptions:
    concurrency: int = 4
    sample: int | None = None  # this many items, spread over the languages and tasks
    seed: int = 0
    tries: int = 6  # for each take


@dataclass(frozen=True)
class Progress:
    """Counts are of takes: dialogues, or recordings."""

    total: int
    done: int
    failed: int
    seconds_to_send: float  # of the user's audio, in the takes that are left
    seconds_left: float | None = None  # until the end, once it can be estimated
    usage: Usage = field(default_factory=dict)
