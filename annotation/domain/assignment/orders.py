"""The order in which a rater gets the clips of a trial."""

from collections import Counter
from random import Random

from django.db.models import QuerySet

from annotation.domain.assignment.pool import HOLDING
from annotation.maths.schedule import draw_order
from annotation.models import Assignment, Clip, Control, Kind, Rater, Study


def order_for(study: Study, rater: Rater, lead: Clip, kind: str, rng: Random) -> list[int]:
    """Real trials are balanced for the rater and the pair, and then for the trial. Checks are merely shuffled."""
    places = len(lead.team_ids) + (len(Control) if study.has_reference else 0)
    if kind != Kind.REAL:
        return rng.sample(range(places), places)
    held = Assignment.objects.filter(study=study, kind=Kind.REAL, state__in=HOLDING)
    of_rater = _firsts(held.filter(rater=rater, clip__lineup=lead.lineup))
    return draw_order(places, of_rater, _firsts(held.filter(clip=lead)), rng)


def _firsts(assignments: QuerySet[Assignment]) -> Counter[int]:
    return Counter(order[0] for order in assignments.values_list("order", flat=True) if order)
