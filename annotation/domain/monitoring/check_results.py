"""How raters did on gold clips, traps and hidden repeats."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
from django.db.models import Case, Q, When
from numpy.typing import NDArray

from annotation.domain.kept_rows import Columns, current_scores
from annotation.domain.monitoring.groups import real_scores
from annotation.domain.ratings import read_scores
from annotation.domain.studies import study_dimensions
from annotation.maths.groups import Floats, Indices, find_places
from annotation.models import Clip, Kind, Method, Rater, Study
from challenge.protocol import Dimension
from challenge.protocol.schema import Score

KINDS = (Kind.GOLD, Kind.TRAP, Kind.REPEAT)
GOLD, TRAP, REPEAT = range(len(KINDS))
_SIEVE = 1_000_003
_COLUMNS = ("id", "rater", "clip", "assignment", Case(*(When(kind=kind, then=n) for n, kind in enumerate(KINDS))))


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
    dimensions = study_dimensions(study)
    if only:  # A rater's own request waits for this, and must not read the whole study.
        own = only.ratings.filter(study=study, current=True)
        given = [read_scores(own.filter(kind__in=KINDS), each, *_COLUMNS) for each in dimensions]
        real = [read_scores(own.filter(kind=Kind.REAL), each, "id", "rater", "clip") for each in dimensions]
    else:
        given, real = current_scores(study, dimensions, KINDS, *_COLUMNS), real_scores(study, dimensions)
    answers, marks = _known_answers(study), [np.zeros((4, 0), dtype=np.int64)]
    for dimension, (scores, (_, raters, clips, assignments, kinds)), first in zip(dimensions, given, real, strict=True):
        repeats, expected = kinds == REPEAT, _expected_scores(answers, dimension, clips)
        expected[repeats] = _first_scores(first, raters[repeats], clips[repeats])
        passed = _passes(study.method, dimension, scores, expected, kinds)
        marks.append(np.array([assignments, raters, kinds, passed])[:, ~np.isnan(expected)])
    return _count(*np.concatenate(marks, axis=1))


def _known_answers(study: Study) -> dict[int, dict[str, Score]]:
    """By clip, then by dimension."""
    # Naming the languages lets the index go straight to the checks.
    checks = study.clips.filter(language__in=list(study.challenge.protocol.languages), kind__in=(Kind.GOLD, Kind.TRAP))
    known = study.clips.filter(Q(pk__in=checks) | Q(lead__in=checks)) if study.is_side_by_side else checks
    return dict(known.exclude(state=Clip.State.EXCLUDED).values_list("pk", "expected"))


def _expected_scores(answers: dict[int, dict[str, Score]], dimension: Dimension, clips: Indices) -> Floats:
    """NaN where no answer is known."""
    known: list[Score | None] = [answer.get(dimension.key) for answer in answers.values()]
    if dimension.is_labels:
        places = {label: place for place, label in enumerate(dimension.values)}
        known = [None if label is None else places.get(label, -1) for label in known]
    return np.array([*known, None], dtype=float)[find_places(np.array(list(answers), dtype=np.intp), clips)]


def _first_scores(real: Columns, raters: Indices, clips: Indices) -> Floats:
    """What each of these raters gave that clip at its first hearing, or NaN."""
    scores, (_, first_raters, first_clips) = real
    stride = max(raters.max(initial=0), first_raters.max(initial=0)) + 1
    keys, wanted = first_clips * stride + first_raters, clips * stride + raters
    sieve = np.zeros(_SIEVE, dtype=bool)  # It lets few others through, and is far quicker than `np.isin`.
    sieve[wanted % _SIEVE] = True
    repeated = np.flatnonzero(sieve[keys % _SIEVE])
    found = dict(zip(keys[repeated].tolist(), scores[repeated].tolist(), strict=True))
    return np.array(list(map(found.get, wanted.tolist())), dtype=float)


def _passes(method: str, dimension: Dimension, given: Floats, expected: Floats, kinds: Indices) -> NDArray[np.bool_]:
    gap = np.abs(given - expected)
    if dimension.is_labels or len(dimension.levels) < 2:
        return np.equal(gap, 0)
    described = [float(level.value) for level in dimension.levels]
    level_width = (max(described) - min(described)) / (len(described) - 1)
    if method == Method.MUSHRA:  # A slider is not set to the point, and a trial has many.
        return gap <= np.where(kinds == TRAP, 0.5, 2) * level_width
    if method == Method.RATING:
        return gap <= np.where(kinds == TRAP, 0, level_width)
    # For a pair, the side matters more than the margin.
    close = (given * expected > 0) | ((gap <= 1) & ((kinds == REPEAT) | (expected == 0)))
    return np.where(kinds == TRAP, gap == 0, close)


def _count(assignments: Indices, raters: Indices, kinds: Indices, passed: Indices) -> dict[int, Checks]:
    """It takes an entry for each score. A check is passed if all its scores are."""
    _, once, check = np.unique(assignments, return_index=True, return_inverse=True)
    failed = np.bincount(check, 1 - passed) > 0
    cells, counts = np.unique(2 * (raters[once] * len(KINDS) + kinds[once]) + failed, return_counts=True)
    checks: dict[int, Checks] = defaultdict(Checks)
    for cell, count in zip(cells.tolist(), counts.tolist(), strict=True):
        rater, kind = divmod(cell // 2, len(KINDS))
        tally = (checks[rater].gold, checks[rater].traps, checks[rater].repeats)[kind]
        tally.total += count
        tally.passed += 0 if cell % 2 else count
    return dict(checks)
