"""Keeping the record of a drive with its submission. It is no part of a response, so it changes no digest."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from pathlib import PurePosixPath
from typing import Any

from challenge.common import limits
from challenge.common.problems import InputError
from challenge.models import Item, Response, Submission, Take
from challenge.readers.drive_record import Event, read_drive_record, read_takes
from challenge.readers.drive_summary import DriveSummary, Origin, summarise_drive
from challenge.readers.intake import Intake, ItemId

_EVENT_CHARACTERS = 300
_BATCH = 500


def read_drive(intake: Intake, items: Mapping[ItemId, Item], origin: Origin) -> tuple[DriveSummary | None, list[Take]]:
    """The summary, and unsaved takes. A package that no drive made has neither."""
    package = intake.package
    if sum(member.size for member in package.drive_members) > limits.DRIVE_RECORD_BYTES:
        limit = limits.DRIVE_RECORD_BYTES // limits.MB
        raise InputError("A drive's record may be at most %(limit)s MB.", file=package.name, limit=limit)
    record = read_drive_record(package)
    return (summarise_drive(record, origin), list(_takes(intake, items))) if record else (None, [])


def _takes(intake: Intake, items: Mapping[ItemId, Item]) -> Iterable[Take]:
    """Takes of unknown items are passed over in silence, since a warning would tell a team which items exist."""
    blind = {
        PurePosixPath(name).stem: (item, role)
        for item in items.values()
        for role, name in item.secrets.get("blind", {}).items()
        if isinstance(name, str)
    }
    rows = {}
    for take in read_takes(intake.package):
        events = list(_shown_events(take.events)) if take.role else []
        for name in take.items if events else ():
            item, role = blind.get(name[2]) or (items.get(ItemId(*name)), take.role)
            if item and role in item.audio:
                kept, omitted = events[: limits.TAKE_EVENTS], max(0, len(events) - limits.TAKE_EVENTS)
                rows[item.pk, role] = Take(
                    item=item, role=role, events=kept, omitted=omitted, worst_lateness=take.worst_lateness
                )
    return rows.values()


def _shown_events(events: list[Event]) -> Iterator[dict[str, Any]]:
    """Words come a few letters at a time, so each run of them becomes one event."""
    for kind, run in groupby(sorted(events, key=lambda event: event.at), key=lambda event: event.kind):
        alike = list(run)
        if kind == "words":
            alike = [Event.model_construct(at=alike[0].at, kind=kind, text="".join(each.text for each in alike))]
        for event in alike:
            text = event.text if len(event.text) <= _EVENT_CHARACTERS else f"{event.text[:_EVENT_CHARACTERS]}…"
            yield {"at": event.at, "kind": kind[:64], "text": text}


def keep_takes(submission: Submission, takes: list[Take]) -> None:
    submission.takes.all().delete()
    for take in takes:
        take.submission = submission
    Take.objects.bulk_create(takes, batch_size=_BATCH)


def pass_drive(submission: Submission, earlier: Submission, takes: list[Take]) -> None:
    """Gives the record of a repeated package to the earlier version. Only this server's own record replaces another."""
    if submission.drive and (not earlier.drive or submission.drive["origin"] == "server"):
        earlier.drive = submission.drive
        earlier.save(update_fields=["drive"])
        keep_takes(earlier, takes)


def take_of(response: Response, role: str) -> Take | None:
    """A response that counts has the take of the version that counts, and any other that of its latest version.

    The role is empty where only one of the item's recordings is played.
    """
    takes = Take.objects.filter(item=response.item_id, role__startswith=role).select_related("submission")
    if response.current:
        return takes.filter(submission=response.team.submission_id).first()
    return takes.filter(submission__responses=response).order_by("submission").last()
