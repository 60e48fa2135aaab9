"""What a preference test could find at its own size and at others. Opening it fixes the size."""

import math
from dataclasses import dataclass

from django.db.models import Count

from annotation.domain.crowds.places import batch_size
from annotation.models import Clip, Crowd, Kind, Method, Rater, Study
from scoring.maths.comparisons.planning import least_share

RATERS_FOR_A_TRIAL = (3, 5, 10, 20)


@dataclass(frozen=True)
class Size:
    ratings_per_trial: int
    answers: int
    raters: int  # the active panel or a crowd's batches, but never fewer than each trial needs
    least_share: float | None  # that it finds four times in five; None if it is too small for any


def sizes_of(study: Study) -> list[Size]:
    """Empty unless it is a preference test that has trials and was never opened."""
    if study.method != Method.PREFERENCE or study.opened_at or not study.ratings_per_clip:
        return []
    trials = study.clips.filter(kind=Kind.REAL, state=Clip.State.ACTIVE).order_by()
    by_language: dict[str, int] = dict(trials.values_list("language").annotate(Count("pk")))
    if not by_language:
        return []
    total, pairs = sum(by_language.values()), trials.values("lineup").distinct().count()
    active = study.challenge.raters.filter(state=Rater.State.ACTIVE, crowd=None).order_by()
    panel: dict[str, int] = dict(active.values_list("language").annotate(Count("pk")))
    crowd = Crowd.objects.filter(study=study).first()
    batches = {code: batch_size(crowd, code) if crowd else count for code, count in by_language.items()}

    def size(each: int) -> Size:
        raters = sum(
            max(panel.get(code, 0), math.ceil(count * each / batches[code])) for code, count in by_language.items()
        )
        items = total // pairs
        share = least_share(raters, items, each, pairs) if min(raters, items) > 1 else 1
        return Size(each, total * each, raters, share if share < 1 else None)

    return [size(each) for each in sorted({study.ratings_per_clip, *RATERS_FOR_A_TRIAL})]
