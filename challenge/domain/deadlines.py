"""A challenge's deadline, in the time zone in which it was announced."""

from datetime import UTC, datetime
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from django.db import transaction
from django.utils import timezone

from challenge.common.problems import InputError, Message
from challenge.domain.changes import Label, describe_changes, with_changes
from challenge.models import Challenge, Submission, User
from challenge.models.log import log_action
from challenge.storage.consistency import lock

ANYWHERE_ON_EARTH = "Etc/GMT+12"  # The sign is POSIX's: this is UTC-12.
MAX_ATTEMPTS = 100
YEARS = range(2000, 2200)


@cache
def zone_names() -> list[str]:
    places = sorted(name for name in available_timezones() if "/" in name and not name.startswith("Etc/"))
    return [ANYWHERE_ON_EARTH, "UTC", *places]


def deadline_from_clock(clock: datetime, zone: str) -> datetime:
    """The end of the minute that a clock in `zone` shows, since 23:59:30 is within a deadline of 23:59."""
    _check(clock, zone)
    moment = clock.replace(second=59, microsecond=999_999, tzinfo=ZoneInfo(zone))
    if moment.utcoffset() != moment.replace(fold=1).utcoffset():
        raise InputError("The clocks change at that time in %(zone)s. Choose another hour.", zone=zone)
    return moment.astimezone(UTC)


def _check(deadline: datetime | None, zone: str) -> None:
    if zone not in zone_names():
        raise InputError("“%(name)s” is not a time zone.", name=zone)
    if deadline and deadline.year not in YEARS:
        raise InputError("The deadline's year must be from %(first)s to %(last)s.", first=YEARS[0], last=YEARS[-1])


def deadline_clock(challenge: Challenge) -> datetime | None:
    """What a clock in the deadline's own zone shows."""
    if challenge.deadline is None:
        return None
    return challenge.deadline.astimezone(ZoneInfo(challenge.deadline_zone)).replace(
        second=0, microsecond=0, tzinfo=None
    )


def describe_deadline(challenge: Challenge) -> Message:
    clock = deadline_clock(challenge)
    if clock is None:
        return Message("No deadline")
    time = f"{clock:%Y-%m-%d %H:%M}"
    if challenge.deadline_zone == ANYWHERE_ON_EARTH:
        return Message("%(time)s, Anywhere on Earth (UTC−12)", time=time)
    return Message("%(time)s (%(zone)s)", time=time, zone=challenge.deadline_zone)


def describe_zone(challenge: Challenge) -> str:
    return "UTC−12" if challenge.deadline_zone == ANYWHERE_ON_EARTH else challenge.deadline_zone


def is_past_deadline(challenge: Challenge, moment: datetime | None = None) -> bool:
    return challenge.deadline is not None and (moment or timezone.now()) > challenge.deadline


def set_submission_rules(
    challenge: Challenge, deadline: datetime | None, zone: str, max_attempts: int, actor: User | None = None
) -> int:
    """Sets the deadline and attempts. Returns how many late submissions would now be on time; they stay late."""
    _check(deadline, zone)
    if not 1 <= max_attempts <= MAX_ATTEMPTS:
        raise InputError("A team can be given from 1 to %(limit)s attempts.", limit=MAX_ATTEMPTS)
    if (deadline, zone, max_attempts) == (challenge.deadline, challenge.deadline_zone, challenge.max_attempts):
        return 0
    with transaction.atomic():
        before = _shown_rules(lock(challenge))
        challenge.deadline, challenge.deadline_zone, challenge.max_attempts = deadline, zone, max_attempts
        challenge.save(update_fields=["deadline", "deadline_zone", "max_attempts"])
        changes = describe_changes(before, _shown_rules(challenge))
        message = with_changes(Message("Changed the rules for submissions."), changes)
        log_action(challenge, actor, "challenge.rules", message)
    late = Submission.objects.filter(team__challenge=challenge, late=True, state=Submission.State.ACCEPTED)
    return (late.filter(created_at__lte=deadline) if deadline else late).count()


def _shown_rules(challenge: Challenge) -> dict[Label, object]:
    return {
        Message("Deadline"): describe_deadline(challenge),
        Message("Time zone"): challenge.deadline_zone,
        Message("Attempts for each team"): challenge.max_attempts,
    }
