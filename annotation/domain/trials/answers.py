"""A side-by-side test's trials and answers, as plain rows."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from datetime import datetime
from itertools import groupby
from typing import Any

from django.db.models import Count, Q, QuerySet

from annotation.domain.ratings import counting_ratings
from annotation.models import Assignment, Clip, Control, Kind, Method, Rater, Rating, Study

# What the clips of MUSHRA that are no team's are called among the systems.
CONTROL_NAMES: dict[str, str] = {
    Control.HIDDEN_REFERENCE: "(hidden reference)",
    Control.LOW_ANCHOR: "(anchor 3.5 kHz)",
    Control.MID_ANCHOR: "(anchor 7 kHz)",
}


@dataclass(frozen=True, slots=True)
class Trial:
    id: int  # that of its lead clip
    item: str  # language/task/key
    language: str
    dimensions: list[str]
    systems: tuple[str, ...]  # by the place of their clips: the teams in order of id, then any of CONTROL_NAMES
    responses: tuple[int, ...]  # of the teams
    lead: int  # the place of the lead clip


@dataclass(frozen=True, slots=True)
class TrialAnswer:
    """One rater's answer to one question of one trial."""

    rater: int  # an id
    trial: int
    item: str
    language: str
    dimension: str
    systems: tuple[str, ...]  # in the order shown
    # For a pair, one number: how much better the second was than the first, from -1 to 1, or for CMOS from -3 to 3.
    # For MUSHRA, the score of each system, in the order shown.
    scores: tuple[float, ...]


@dataclass(frozen=True, slots=True)
class RecordedAnswer(TrialAnswer):
    id: int
    kind: str
    state: str  # counts, superseded, check, rater-excluded, trial-excluded or retired
    rated_at: datetime
    source: str


@dataclass(frozen=True)
class Plan:
    """Counts of answers. A trial that was excluded, or has lost one of its replies, wants none."""

    answered: int
    wanted: int
    lost_trials: int

    @property
    def is_complete(self) -> bool:
        return 0 < self.wanted <= self.answered


def active_trials(study: Study) -> list[Trial]:
    clips = study.clips.filter(Q(kind=Kind.REAL) | Q(lead__kind=Kind.REAL), state=Clip.State.ACTIVE)
    return list(_load_trials(clips).values())


def counting_answers(study: Study, restored: Rater | None = None) -> list[TrialAnswer]:
    """The answers that enter a test's results, oldest first. `restored` is as in `counting_ratings`."""
    trials = {trial.id: trial for trial in active_trials(study)}
    return [_answer(study, trials, rows) for rows in _by_question(counting_ratings(study, restored), trials)]


def all_answers(study: Study) -> list[RecordedAnswer]:
    """Every answer on record, oldest first. A correction is a whole answer, even if it moved only one slider."""
    trials = _load_trials(study.clips.all())
    states = dict(study.clips.filter(lead=None).values_list("pk", "state"))
    excluded = set(study.challenge.raters.filter(state=Rater.State.EXCLUDED).values_list("pk", flat=True))
    recorded = []
    for rows in _by_question(study.ratings.all(), trials):
        ends = _ends_of_versions(rows)
        for end in ends:
            last = rows[end - 1]
            reasons = {
                "superseded": end != ends[-1],
                "check": last.kind != Kind.REAL,
                "rater-excluded": last.rater in excluded,
                "trial-excluded": states[last.assignment__clip] == Clip.State.EXCLUDED,
                "retired": states[last.assignment__clip] == Clip.State.RETIRED,
            }
            state = next((reason for reason, applies in reasons.items() if applies), "counts")
            answer = _answer(study, trials, rows[:end])
            more = {"id": last.pk, "kind": last.kind, "rated_at": last.rated_at, "source": last.source}
            recorded.append(RecordedAnswer(**asdict(answer), **more, state=state))
    return recorded


def plan_of(study: Study) -> Plan:
    """How far the study has come towards the number of answers that was fixed for it."""
    counts = Q(assignments__kind=Kind.REAL, assignments__state=Assignment.State.DONE)
    counts &= Q(assignments__rater__state__in=(Rater.State.ACTIVE, Rater.State.PAUSED))
    leads = study.clips.filter(kind=Kind.REAL, state=Clip.State.ACTIVE)
    done = list(leads.annotate(done=Count("assignments", filter=counts)).values_list("done", flat=True))
    each = study.ratings_per_clip or 0
    return Plan(sum(min(count, each) for count in done), each * len(done), trials_in_plan(study) - len(done))


def trials_in_plan(study: Study) -> int:
    """A trial of a withdrawn item is not lost: it is no longer wanted."""
    withdrawn = study.clips.filter(kind=Kind.REAL, item__withdrawn=True).values("item", "lineup").distinct()
    return study.planned_trials - withdrawn.count()


def _by_question(ratings: QuerySet[Rating], trials: Mapping[int, Trial]) -> Iterator[list[Any]]:
    """The ratings of each assignment and dimension, in the order of recording."""
    own = ("pk", "assignment", "rater", "dimension", "score", "kind", "rated_at", "source")
    rows = ratings.order_by("assignment", "dimension", "pk").values_list(
        *own, "assignment__order", "assignment__clip", "clip__place", named=True
    )
    known = (row for row in rows if row.assignment__clip in trials)
    return (list(group) for _, group in groupby(known, key=lambda row: (row.assignment, row.dimension)))


def _ends_of_versions(rows: list[Any]) -> list[int]:
    """A version ends where the time changes, or where a clip gets a second score."""
    ends = []
    scored: set[int] = set()
    for index, row in enumerate(rows):
        if scored and (row.clip__place in scored or row.rated_at != rows[index - 1].rated_at):
            ends.append(index)
            scored.clear()
        scored.add(row.clip__place)
    return [*ends, len(rows)]


def _answer(study: Study, trials: Mapping[int, Trial], rows: list[Any]) -> TrialAnswer:
    last, by_place = rows[-1], {row.clip__place: row.score for row in rows}
    trial, order = trials[last.assignment__clip], last.assignment__order
    if study.method == Method.MUSHRA:
        scores = tuple(by_place[place] for place in order)
    else:
        scores = (last.score if order[1] == trial.lead else 0 - last.score,)
    systems = tuple(trial.systems[place] for place in order)
    return TrialAnswer(last.rater, trial.id, trial.item, trial.language, last.dimension, systems, scores)


def _load_trials(clips: QuerySet[Clip]) -> dict[int, Trial]:
    fields = ("pk", "lead", "place", "control", "team__name", "response", "language", "item__task", "item__key")
    members: dict[int, list[Any]] = defaultdict(list)
    for row in clips.order_by("place", "pk").values_list(*fields, "dimensions", named=True):
        members[row.lead or row.pk].append(row)
    trials = {}
    for key, rows in sorted(members.items()):
        lead = next(row for row in rows if row.pk == key)
        trials[key] = Trial(
            key,
            f"{lead.language}/{lead.item__task}/{lead.item__key}",
            lead.language,
            lead.dimensions,
            tuple(CONTROL_NAMES[row.control] if row.control else row.team__name for row in rows),
            tuple(row.response for row in rows if not row.control),
            lead.place,
        )
    return trials
