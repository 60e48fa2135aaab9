"""The time that raters have put in, as their rating page measured it."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from django.db.models import Count, Max, Min, Q, QuerySet, Sum
from django.db.models.functions import Coalesce, TruncDate
from django.utils import timezone

from annotation.domain.kept_rows import read_in_parts
from annotation.models import Assignment, Rater, Study
from challenge.common.tables.writer import Cell, Sheet
from challenge.models import Challenge


@dataclass(frozen=True)
class Effort:
    """Practice, checks, corrections and reports count as work. Imported clips are not timed."""

    clips: int = 0
    timed_clips: int = 0
    seconds: float | None = None
    listened_clips: int = 0
    listened: float | None = None  # in seconds
    first_at: datetime | None = None
    last_at: datetime | None = None

    @property
    def hours(self) -> float | None:
        return None if self.seconds is None else self.seconds / 3600

    @property
    def listened_per_clip(self) -> float | None:
        return None if self.listened is None else self.listened / self.listened_clips

    def __add__(self, other: "Effort") -> "Effort":
        pairs = {name: (value, getattr(other, name)) for name, value in vars(self).items()}
        known = {name: [value for value in pair if value is not None] for name, pair in pairs.items()}
        joined: dict[str, Any] = {"first_at": min, "last_at": max}
        return Effort(**{name: joined.get(name, sum)(values) for name, values in known.items() if values})


def measure_effort(assignments: QuerySet[Assignment]) -> dict[int, Effort]:
    """Adds up each rater's work, by rater id."""
    return {row.pop("rater"): Effort(**row) for row in _add_up(assignments, "rater")}


def effort_in_study(study: Study) -> dict[int, Effort]:
    """Like `measure_effort` of all the study's assignments, but it reads only those that have changed."""
    efforts: dict[int, Effort] = {}
    for part in read_in_parts(study, Assignment, "effort", measure_effort):
        efforts |= {rater: efforts[rater] + effort if rater in efforts else effort for rater, effort in part.items()}
    return efforts


def effort_by_day(challenge: Challenge) -> list[tuple[Rater, date, Effort]]:
    """Days are those of the site's time zone. A reported clip falls on the day on which it was handed out."""
    work = Assignment.objects.filter(rater__challenge=challenge)
    rows = list(_add_up(work.annotate(day=TruncDate(Coalesce("rated_at", "handed_at"))), "rater", "day"))
    raters = challenge.raters.in_bulk()
    rows.sort(key=lambda row: (row["rater"], row["day"]))
    return [(raters[row.pop("rater")], row.pop("day"), Effort(**row)) for row in rows]


def _add_up(assignments: QuerySet[Assignment], *by: str) -> Any:
    worked = assignments.filter(state__in=(Assignment.State.DONE, Assignment.State.REPORTED))
    return worked.values(*by).annotate(
        clips=Count("pk", filter=Q(state=Assignment.State.DONE)),
        timed_clips=Count("spent_seconds", filter=Q(state=Assignment.State.DONE)),
        seconds=Sum("spent_seconds"),
        listened_clips=Count("listened_seconds"),
        listened=Sum("listened_seconds"),
        first_at=Min("rated_at"),
        last_at=Max("rated_at"),
    )


def hours_sheet(challenge: Challenge) -> Sheet:
    """Every rater's work over all studies, excluded raters too, for paying them."""
    efforts = measure_effort(Assignment.objects.filter(rater__challenge=challenge))
    rows: list[list[Cell]] = []
    for rater in challenge.raters.all():
        effort = efforts.get(rater.pk, Effort())
        hours = None if effort.hours is None else round(effort.hours, 2)
        who: list[Cell] = [rater.name, rater.language, rater.state, rater.simulated]
        rows.append([*who, effort.clips, effort.timed_clips, hours, effort.first_at, effort.last_at])
    header = ["rater", "language", "status", "simulated", "clips", "timed_clips", "hours", "first_at", "last_at"]
    return Sheet("Hours", header, rows)


def daily_hours_sheet(challenge: Challenge) -> Sheet:
    zone = timezone.get_current_timezone_name()
    rows: list[list[Cell]] = []
    for rater, day, effort in effort_by_day(challenge):
        hours = None if effort.hours is None else round(effort.hours, 3)
        rows.append([rater.name, rater.language, day.isoformat(), zone, effort.clips, effort.timed_clips, hours])
    return Sheet("Hours by day", ["rater", "language", "day", "time_zone", "clips", "timed_clips", "hours"], rows)
