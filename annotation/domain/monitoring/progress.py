"""How far a study has come, how fast it is going, and whether every team is keeping up."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
from django.db.models import Count
from django.utils import timezone

from annotation.domain.monitoring.groups import Group
from annotation.maths.groups import sum_by
from annotation.models import Kind, Rater, Source, Study

PACE_WINDOW = timedelta(hours=1)
SHORTEST_WINDOW = timedelta(minutes=5)


@dataclass(frozen=True)
class Coverage:
    """Counts of single scores. Those beyond what a clip wants are not counted as done."""

    done: int
    wanted: int

    @property
    def percent(self) -> float:
        return 100 * self.done / self.wanted if self.wanted else 0.0

    @property
    def left(self) -> int:
        return self.wanted - self.done


@dataclass(frozen=True)
class Progress:
    """The progress of one language. The pace is that of the last hour on the rating page."""

    language: str
    coverage: Coverage
    by_team: dict[int, Coverage]
    raters: int
    raters_at_work: int
    ratings_per_hour: float
    expected_finish: datetime | None


def measure_progress(study: Study, groups: Sequence[Group]) -> list[Progress]:
    now = timezone.now()
    window = PACE_WINDOW
    if study.opened_at:
        window = min(PACE_WINDOW, max(now - study.opened_at, SHORTEST_WINDOW))
    # Naming the dimensions lets the index go straight to the last hour.
    lately = study.ratings.filter(kind=Kind.REAL, dimension__in=study.dimensions, rated_at__gte=now - window)
    live = lately.filter(current=True, source__in=(Source.PAGE, Source.SIMULATION))
    recent = dict(live.values_list("rater").annotate(Count("pk")))

    progress = []
    for language in dict.fromkeys(group.language for group in groups):
        own_groups = [group for group in groups if group.language == language]
        raters = [rater for rater in own_groups[0].raters if rater.state == Rater.State.ACTIVE]
        by_team = cover_teams(own_groups)
        coverage = add_up(list(by_team.values()))
        pace = sum(recent.get(rater.pk, 0) for rater in raters) * (timedelta(hours=1) / window)
        is_moving = pace and coverage.left and study.state == Study.State.OPEN
        finish = now + timedelta(hours=coverage.left / pace) if is_moving else None
        at_work = sum(rater.pk in recent for rater in raters)
        progress.append(Progress(language, coverage, by_team, len(raters), at_work, pace, finish))
    return progress


def cover_teams(groups: Sequence[Group]) -> dict[int, Coverage]:
    """How many of its wanted scores each team has, by team id."""
    done: Counter[int] = Counter()
    wanted: Counter[int] = Counter()
    for group in groups:
        team_ids, teams = np.unique(group.clips.team_ids, return_inverse=True)
        useful = np.minimum(group.ratings_by_clip, group.clips.wanted)
        for counter, values in ((done, useful), (wanted, group.clips.wanted)):
            counter.update(dict(zip(team_ids.tolist(), sum_by(teams, values).astype(int).tolist(), strict=True)))
    return {team: Coverage(done[team], wanted[team]) for team in wanted}


def add_up(parts: Sequence[Coverage]) -> Coverage:
    return Coverage(sum(part.done for part in parts), sum(part.wanted for part in parts))
