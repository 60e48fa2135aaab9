"""What a drive writes into its package beside the replies: the system's settings, and how each session went.

Any package can claim such a record, so it proves nothing about a package that a team sent.
"""

from collections.abc import Iterator
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from challenge.common import limits
from challenge.common.packages import DRIVE_SUFFIX, Member, Package
from challenge.common.problems import InputError, Message, Problem
from challenge.protocol.validation_messages import describe_validation

RECORD_FILE = f"humdial{DRIVE_SUFFIX}"
TAKES_FOLDER = "takes"
HARMLESS_LATENESS = 0.1  # seconds. A drive allows no more by default, and results warn of more.

ItemName = tuple[str, str, str]  # language, task and key


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, str_max_length=limits.REPLY_CHARACTERS)


class Event(_Stored):
    """Something that the server or the driver did. Usual kinds are "onset", "stop", "words" and "cut_off"."""

    at: float  # seconds on the input's clock; in a dialogue, from the start of the turn
    kind: str
    text: str = ""
    turn: int | None = None  # in a dialogue, from 0


class Take(_Stored):
    """The session that gave one dialogue's replies, or one recording's output."""

    items: list[ItemName]  # several, where one recording holds several rounds
    role: str = ""  # of the input that was played, such as "clean_input"; empty for a dialogue
    events: list[Event] = []
    worst_lateness: float | None = None  # seconds; None unless it was played on the driver's clock
    session: dict[str, Any] = {}  # the settings that the server reported
    usage: dict[str, float] = {}
    tries: int = 1


class Failure(_Stored):
    items: list[ItemName]
    role: str = ""
    problem: dict[str, Any]  # a Message, as JSON


class Sample(_Stored):
    """The part of the test set that was driven."""

    seed: int
    of: int  # items in the whole test set
    items: list[ItemName]


class DriveRecord(_Stored):
    format: Literal[1] = 1
    version: str  # of humdial-eval
    protocol: str
    testset: str  # a hash of the inputs
    system: dict[str, Any]  # its settings, without keys
    session: dict[str, Any] = {}  # the settings that the server reported in the first take
    # Who timed the outputs. A command keeps its own clock, and turns have none.
    clock: Literal["driver", "system", "none"]
    ran_on: list[str]  # the machines, since delays include the network between them and the system
    started: str  # ISO 8601
    finished: str | None = None  # None until every take is done
    takes: int
    done: int = 0
    failures: list[Failure] = []
    given_up: bool = False  # the failures count as missing replies, where they would make the package unfinished
    failed_tries: int = 0
    worst_lateness: float | None = None
    usage: dict[str, float] = {}
    sample: Sample | None = None
    simulated_user: dict[str, Any] | None = None  # its settings, where a model played the user

    @property
    def is_complete(self) -> bool:
        return self.done == self.takes and not self.failures


Stored = TypeVar("Stored", bound=_Stored)


def read_drive_record(package: Package) -> DriveRecord | None:
    """Returns None if the package was not made by a drive."""
    members = [member for member in package.drive_members if member.path.name == RECORD_FILE]
    if len(members) > 1:
        raise InputError("This package holds more than one drive. Give the folder of one.", file=str(members[1]))
    return _read(package, members[0], DriveRecord) if members else None


def find_drive_problems(record: DriveRecord) -> Iterator[Problem]:
    """What a drive left out is not the system's fault, so it must not pass for missing replies unseen."""
    if record.given_up:
        count = len({item for failure in record.failures for item in failure.items})
        message = Message("The drive gave up on %(count)s items, whose replies count as missing.", count=count)
        yield Problem("warning", message, RECORD_FILE)
    elif not record.is_complete:
        message = Message(
            "This drive is unfinished. Run it again to finish it. "
            "With --give-up, items that still fail count as missing."
        )
        yield Problem("error", message, RECORD_FILE)
    if record.sample:
        message = Message(
            "This is a sample: %(count)s of the test set's %(total)s items were driven. "
            "In a challenge, the others count as missing.",
            count=len(record.sample.items),
            total=record.sample.of,
        )
        yield Problem("warning", message, RECORD_FILE)


def read_takes(package: Package) -> Iterator[Take]:
    for member in package.drive_members:
        if member.path.parent.name == TAKES_FOLDER:
            yield _read(package, member, Take)


def _read(package: Package, member: Member, shape: type[Stored]) -> Stored:
    try:
        return shape.model_validate(package.read_json(member))
    except ValidationError as error:
        key, cause = next(iter(describe_validation(error)))
        messages = [
            Message("This record of a drive is damaged, or from a newer version."),
            Message("%(key)s: %(cause)s.", key=key, cause=cause),
        ]
        raise InputError.of(Problem("error", message, str(member)) for message in messages) from None
