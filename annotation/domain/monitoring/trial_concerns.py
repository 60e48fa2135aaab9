"""The flags that only a side-by-side test can raise."""

import math
from collections import Counter
from typing import Any

from annotation.domain.monitoring.concerns import Concern
from annotation.maths.mushra import LEAST_REFERENCE_SCORE, MOST_MISSED_PERCENT, screen_listeners
from annotation.models import Clip, Control, Kind, Method, Study
from challenge.common.problems import Message

# Orders are balanced, so a rater who listens chooses either side about half of the time.
ONE_SIDE_SHARE = 0.85
ONE_SIDE_STANDARD_ERRORS = 4


def trial_concerns(study: Study) -> dict[int, Concern]:
    """By rater id. Excluded raters keep theirs, so that their pages still say why."""
    if not study.is_side_by_side:
        return {}
    ratings: Any = study.ratings.filter(kind=Kind.REAL, current=True, clip__state=Clip.State.ACTIVE)
    if study.method == Method.MUSHRA:
        failed = screen_listeners(ratings.filter(clip__control=Control.HIDDEN_REFERENCE).values_list("rater", "score"))
        return {rater: _missed_reference(*counts) for rater, counts in failed.items()}

    # One question is enough: a trial's answers to the others are no new evidence.
    choices = ratings.filter(dimension=study.dimensions[0]).exclude(score=0)
    sides: Counter[tuple[int, bool]] = Counter()
    for rater, score, lead, order in choices.values_list("rater", "score", "clip__place", "assignment__order"):
        sides[rater, (score > 0) == (order[0] == lead)] += 1
    concerns = {}
    for (rater, is_first), count in sides.items():
        total = count + sides[rater, not is_first]
        if count >= ONE_SIDE_SHARE * total and 2 * count - total >= ONE_SIDE_STANDARD_ERRORS * math.sqrt(total):
            message = Message(
                "Chose %(side)s in %(count)s of %(total)s trials, whichever system it was.",
                side="A" if is_first else "B",
                count=count,
                total=total,
            )
            concerns[rater] = Concern("one_side", message, evidence=total)
    return concerns


def _missed_reference(misses: int, trials: int) -> Concern:
    message = Message(
        "Scored the hidden reference below %(score)s in %(misses)s of %(trials)s trials. MUSHRA's screening leaves out "
        "a listener who does so in more than %(percent)s of 100.",
        score=LEAST_REFERENCE_SCORE,
        misses=misses,
        trials=trials,
        percent=MOST_MISSED_PERCENT,
    )
    return Concern("reference", message, evidence=misses)
