"""A side-by-side test's trials and answers, as plain rows."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Count, Q

from annotation.domain.ratings import counting_ratings
from annotation.models import Assignment, Clip, Control, Kind, Method, Rater, Study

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


@dataclass(frozen=True)
class Plan:
    """Counts of answers. A trial that was excluded, or that a new version left without a reply, wants none."""

    answered: int
    wanted: int
    lost_trials: int

    @property
    def is_complete(self) -> bool:
        return 0 < self.wanted <= self.answered


def active_trials(study: Study) -> list[Trial]:
    return list(_load_trials(study)[0].values())


def counting_answers(study: Study, restored: Rater | None = None) -> list[TrialAnswer]:
    """The answers that enter a test's results, oldest first. `restored` is as in `counting_ratings`."""
    trials, places = _load_trials(study)
    given: dict[tuple[int, int, int, str], dict[int, float]] = defaultdict(dict)
    orders = {}
    fields = ("assignment", "assignment__order", "assignment__clip", "rater", "clip", "dimension", "score")
    ratings = counting_ratings(study, restored).order_by("assignment", "dimension").values_list(*fields)
    for assignment, order, lead, rater, clip, dimension, score in ratings:
        if lead in trials:
            given[assignment, lead, rater, dimension][places[clip]] = score
            orders[assignment] = order
    answers = []
    for (assignment, lead, rater, dimension), by_place in given.items():
        trial, order = trials[lead], orders[assignment]
        if study.method == Method.MUSHRA:
            scores = tuple(by_place[place] for place in order)
        else:
            scores = (by_place[trial.lead] if order[1] == trial.lead else 0 - by_place[trial.lead],)
        systems = tuple(trial.systems[place] for place in order)
        answers.append(TrialAnswer(rater, lead, trial.item, trial.language, dimension, systems, scores))
    return answers


def plan_of(study: Study) -> Plan:
    """How far the study has come towards the number of answers that was fixed for it."""
    counts = Q(assignments__kind=Kind.REAL, assignments__state=Assignment.State.DONE)
    counts &= Q(assignments__rater__state__in=(Rater.State.ACTIVE, Rater.State.PAUSED))
    leads = study.clips.filter(kind=Kind.REAL, state=Clip.State.ACTIVE)
    done = list(leads.annotate(done=Count("assignments", filter=counts)).values_list("done", flat=True))
    each = study.ratings_per_clip or 0
    return Plan(sum(min(count, each) for count in done), each * len(done), study.planned_trials - len(done))


def _load_trials(study: Study) -> tuple[dict[int, Trial], dict[int, int]]:
    """The active real trials by id, and the place of each of their clips."""
    clips = study.clips.filter(Q(kind=Kind.REAL) | Q(lead__kind=Kind.REAL), state=Clip.State.ACTIVE)
    fields = ("pk", "lead", "place", "control", "team__name", "response", "language", "item__task", "item__key")
    members = defaultdict(list)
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
    return trials, {row.pk: row.place for rows in members.values() for row in rows}
