"""How raters did on gold clips, traps and hidden repeats."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from django.db.models import Case, OuterRef, Q, Subquery, When

from annotation.domain.studies import study_dimensions
from annotation.models import Clip, Kind, Method, Rater, Rating, Study
from challenge.protocol import Dimension
from challenge.protocol.schema import Score
from challenge.storage.bulk import read_rows


@dataclass
class Tally:
    passed: int = 0
    total: int = 0

    @property
    def missed(self) -> int:
        return self.total - self.passed


@dataclass
class Checks:
    """A gold clip or a repeat is passed within one level on every dimension, and a trap only exactly."""

    gold: Tally = field(default_factory=Tally)
    traps: Tally = field(default_factory=Tally)
    repeats: Tally = field(default_factory=Tally)


def mark_checks(study: Study, only: Rater | None = None) -> dict[int, Checks]:
    """Counts the checks that each rater passed, by rater id. Checks that an organizer has removed are left out."""
    dimensions = study_dimensions(study) if study.is_side_by_side else study.challenge.protocol.dimensions
    scales = {dimension.key: _Scale(dimension, study.method) for dimension in dimensions}
    passed: dict[tuple[int, int, str], bool] = defaultdict(lambda: True)
    for rater, assignment, kind, dimension, given, expected in _answers(study, only):
        passed[rater, assignment, kind] &= scales[dimension].passes(given, expected, kind)

    checks: dict[int, Checks] = defaultdict(Checks)
    for (rater, _, kind), is_passed in passed.items():
        own = checks[rater]
        tally = own.gold if kind == Kind.GOLD else own.traps if kind == Kind.TRAP else own.repeats
        tally.total += 1
        tally.passed += is_passed
    return dict(checks)


def _answers(study: Study, only: Rater | None) -> Iterator[tuple[int, int, str, str, Score, Score]]:
    """Rater, assignment, kind and dimension, then what was given and what was expected."""
    checks = study.clips.filter(kind__in=(Kind.GOLD, Kind.TRAP))
    known = study.clips.filter(Q(pk__in=checks) | Q(lead__in=checks)) if study.is_side_by_side else checks
    known = known.exclude(state=Clip.State.EXCLUDED)
    answers = dict(known.values_list("pk", "expected"))
    given = ("rater_id", "assignment_id", "clip_id", "kind", "dimension", "score", "label")
    ratings = study.ratings.filter(rater=only) if only else study.ratings.all()
    marked = ratings.filter(kind__in=(Kind.GOLD, Kind.TRAP), current=True)
    for rater, assignment, clip, kind, dimension, score, label in read_rows(marked, *given):
        if (expected := answers.get(clip, {}).get(dimension)) is not None:
            yield rater, assignment, kind, dimension, label or score, expected

    # Through the assignment, whose unique index finds a rater's first hearing of a clip at once.
    first = Rating.objects.filter(
        assignment__rater=OuterRef("rater"),
        assignment__clip=OuterRef("assignment__clip"),
        clip=OuterRef("clip"),
        assignment__kind=Kind.REAL,
        dimension=OuterRef("dimension"),
        current=True,
    )
    repeats = ratings.filter(kind=Kind.REPEAT, current=True).annotate(
        first_score=Case(When(label="", then=Subquery(first.values("score")))),
        first_label=Case(When(score=None, then=Subquery(first.values("label")))),
    )
    rows = read_rows(repeats, *given, "first_score", "first_label")
    for rater, assignment, _, kind, dimension, score, label, first_score, first_label in rows:
        if (expected := first_label or first_score) is not None:
            yield rater, assignment, kind, dimension, label or score, expected


class _Scale:
    def __init__(self, dimension: Dimension, method: str) -> None:
        self.method = method
        described = [level.value for level in dimension.levels]
        self.is_labels = dimension.is_labels or len(described) < 2
        numbers = [] if self.is_labels else [float(value) for value in described]
        self.level_width = 0.0 if self.is_labels else (max(numbers) - min(numbers)) / (len(numbers) - 1)

    def passes(self, given: Score, expected: Score, kind: str) -> bool:
        if self.is_labels:
            return given == expected
        gap, product = abs(float(given) - float(expected)), float(given) * float(expected)
        if self.method == Method.MUSHRA:  # A slider is not set to the point, and a trial has many.
            return gap <= (0.5 if kind == Kind.TRAP else 2) * self.level_width
        if kind == Kind.TRAP:
            return gap == 0
        if self.method == Method.RATING:
            return gap <= self.level_width
        # For a pair, the side matters more than the margin.
        return product > 0 or (gap <= 1 and (kind == Kind.REPEAT or expected == 0))
