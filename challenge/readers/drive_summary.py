"""What is kept and published of a drive's record. It holds no address, command or key, as releases are public."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, Literal, TypedDict

from challenge.common import limits
from challenge.common.problems import InputError, Message
from challenge.readers.drive_record import RECORD_FILE, DriveRecord

# Who vouches for a record: this server made it, an organizer imported it, or a team uploaded it.
Origin = Literal["server", "organizer", "team"]

ORIGINS = {
    "server": Message("This server drove the system and wrote the record."),
    "organizer": Message("An organizer imported the record with the package."),
    "team": Message("The team uploaded the record with its package. It is the team's own claim, and is not verified."),
}
CLOCKS = {
    "driver": Message("The driver's. Delays include the network between the driver and the system."),
    "system": Message("The system's own. Its delays were not measured by the driver."),
    "none": Message("None, as the system replied in turns."),
}
USAGE_TITLES = {
    "input_tokens": Message("Tokens in"),
    "output_tokens": Message("Tokens out"),
    "seconds": Message("Seconds billed"),
    "characters": Message("Characters voiced"),
}
_PRIVATE_NAME = re.compile(r"(^|[_-])(url|command|key|keys|token|secret|password|authorization|headers|env)$", re.I)
_ADDRESS = re.compile(r"(https?|wss?)://\S*", re.I)


class DriveSummary(TypedDict):
    """Submissions and release archives store it, so a key is never renamed."""

    origin: Origin
    software: str
    kind: str
    model: str
    settings: dict[str, Any]  # that the driver was given
    session: dict[str, Any]  # that the server reported
    clock: str
    worst_lateness: float | None
    ran_on: list[str]
    started: str
    finished: str
    takes: int
    failed_tries: int
    given_up: int  # takes that failed for good, and count as missing replies
    usage: dict[str, float]
    sample: list[int] | None  # how many items were driven, of how many
    simulated_user: dict[str, Any] | None


def summarise_drive(record: DriveRecord, origin: Origin) -> DriveSummary:
    settings = _public(record.system)
    summary = DriveSummary(
        origin=origin,
        software=record.version,
        kind=str(settings.pop("kind", "")),
        model=str(settings.pop("model", "")),
        settings=settings,
        session=_public(record.session),
        clock=record.clock,
        worst_lateness=record.worst_lateness,
        ran_on=record.ran_on,
        started=record.started,
        finished=record.finished or "",
        takes=record.takes,
        failed_tries=record.failed_tries,
        given_up=max(0, record.takes - record.done),
        usage=record.usage,
        sample=[len(record.sample.items), record.sample.of] if record.sample else None,
        simulated_user=None if record.simulated_user is None else _public(record.simulated_user),
    )
    if len(json.dumps(summary, ensure_ascii=False)) > limits.DRIVE_SUMMARY_CHARACTERS:
        raise InputError(
            "The settings in a drive's record may have at most %(limit)s characters.",
            file=RECORD_FILE,
            limit=limits.DRIVE_SUMMARY_CHARACTERS,
        )
    return summary


def _public(value: Any) -> Any:
    if isinstance(value, dict):
        kept = {name: _public(each) for name, each in value.items() if not _PRIVATE_NAME.search(name)}
        return {name: each for name, each in kept.items() if each not in ("", {}, [])}
    if isinstance(value, list):
        return [_public(each) for each in value]
    return "" if isinstance(value, str) and _ADDRESS.fullmatch(value) else value


def describe_drive(drive: DriveSummary) -> Iterator[tuple[Message, Message | str]]:
    """Each fact with its title, for pages and for the method."""
    yield Message("System"), " · ".join(filter(None, [drive["kind"], drive["model"]]))
    yield Message("Source of the record"), ORIGINS[drive["origin"]]
    if (user := drive["simulated_user"]) is not None:
        yield Message("User"), Message("Simulated by a model: %(settings)s", settings=_as_text(user))
    if drive["sample"]:
        count, total = drive["sample"]
        yield Message("Items"), Message("A sample of %(count)s out of %(total)s", count=count, total=total)
    yield Message("Where the driver ran"), ", ".join(drive["ran_on"])
    yield Message("Clock"), CLOCKS[drive["clock"]]
    if drive["worst_lateness"] is not None:
        yield Message("Worst lateness of the driver"), f"{1000 * drive['worst_lateness']:.1f} ms"
    yield Message("When it was driven"), f"{drive['started']} – {drive['finished']}"
    yield Message("Tries that failed and were repeated"), str(drive["failed_tries"])
    if drive["given_up"]:
        yield Message("Takes that failed for good, and count as missing replies"), str(drive["given_up"])
    yield from describe_usage(drive["usage"])
    if drive["settings"]:
        yield Message("Settings"), _as_text(drive["settings"])
    if drive["session"]:
        yield Message("Session settings that the server reported"), _as_text(drive["session"])


def describe_usage(usage: Mapping[str, float]) -> list[tuple[Message, str]]:
    return [
        (USAGE_TITLES.get(name) or Message("Usage: %(name)s", name=name), f"{amount:,.0f}")
        for name, amount in sorted(usage.items())
    ]


def _as_text(settings: dict[str, Any]) -> str:
    return json.dumps(settings, ensure_ascii=False, sort_keys=True)
