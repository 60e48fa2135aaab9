"""The time that raters have put in, as their rating page measured it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Avg, Count, Max, Min, Q, QuerySet, Sum

from annotation.models import Assignment
from challenge.common.tables.writer import Cell, Sheet
from challenge.models import Challenge


@dataclass(frozen=True)
class Effort:
    """Practice, checks, corrections and reports count as work. Imported clips are not timed."""

    clips: int = 0
    timed_clips: int = 0
    seconds: float | None = None
    listened_per_clip: float | None = None
    first_at: datetime | None = None
    last_at: datetime | None = None

    @property
    def hours(self) -> float | None:
        return None if self.seconds is None else self.seconds / 3600


def measure_effort(assignments: QuerySet[Assignment]) -> dict[int, Effort]:
    """Adds up each rater's work, by rater id."""
    worked = assignments.filter(state__in=(Assignment.State.DONE, Assignment.State.REPORTED))
    rows: Any = worked.values("rater").annotate(
        clips=Count("pk", filter=Q(state=Assignment.State.DONE)),
        timed_clips=Count("spent_seconds", filter=Q(state=Assignment.State.DONE)),
        seconds=Sum("spent_seconds"),
        listened_per_clip=Avg("listened_seconds"),
        first_at=Min("rated_at"),
        last_at=Max("rated_at"),
    )
    return {row.pop("rater"): Effort(**row) for row in rows}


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
