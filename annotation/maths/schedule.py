"""The choices behind handing out clips, on plain counts."""

import math
from collections.abc import Collection, Mapping
from functools import lru_cache
from random import Random
from statistics import fmean

# A team this many clips behind a rater's most-heard team came late, and must not be served in one run.
LAGGING_CLIPS = 3
CATCH_UP_WEIGHT = 3
# The choice is random, because a fixed rule would give a lone rater the teams in a cycle that they could learn.
BEHIND_PANEL_WEIGHT = 3
FILLER_SHARE = 1 / 2
OPENING_CLIPS = 12
OVERLAP_SHARE = 1 / 3
# How many more times one side may have come first than another. At 1, every second order would follow from the last.
MOST_ORDER_IMBALANCE = 2


def lagging_teams(teams: Collection[int], heard: Mapping[int, int]) -> list[int]:
    most = max(heard.values(), default=0)
    return [team for team in teams if most - heard.get(team, 0) >= LAGGING_CLIPS]


def order_teams(taken: Mapping[int, int], heard: Mapping[int, int], rng: Random) -> list[int]:
    """Teams in the order to try them: least heard by this rater, then by a draw that favours those least taken.

    Late teams catch up by coming more often than their turn, at random places among the others.
    """
    usual = fmean(taken.values()) if taken else 0
    draws = {team: rng.expovariate(BEHIND_PANEL_WEIGHT if count < usual else 1) for team, count in taken.items()}
    ordered = sorted(taken, key=lambda team: (heard.get(team, 0), draws[team]))
    late = lagging_teams(ordered, heard)
    on_time = [team for team in ordered if team not in late]
    late_weight = CATCH_UP_WEIGHT * len(late)
    if rng.random() * (late_weight + len(on_time)) < late_weight:
        return late + on_time
    return on_time + late


def wants_overlap(real_clips: int, share: int, rng: Random) -> bool:
    """Whether to take a clip that others have begun, for agreement, rather than the least rated, for coverage."""
    opening = max(1, min(OPENING_CLIPS, share // 3))
    return real_clips < opening or rng.random() < OVERLAP_SHARE


def even_share(places: int, loads: Collection[int]) -> int:
    """The lowest quota at which raters who already carry `loads` can fill `places` more between them."""
    ascending = sorted(loads)
    for count in range(len(ascending), 0, -1):
        level = (places + sum(ascending[:count])) / count
        if level >= ascending[count - 1]:
            return math.ceil(level)
    return 0


def draw_order(places: int, of_rater: Mapping[int, int], of_trial: Mapping[int, int], rng: Random) -> list[int]:
    """A random order of places, given how often each has come first for this rater, and for this trial's raters."""
    order = rng.sample(range(places), places)
    least = min(of_rater.get(place, 0) for place in order)
    allowed = [place for place in order if of_rater.get(place, 0) < least + MOST_ORDER_IMBALANCE]
    first = min(allowed, key=lambda place: of_trial.get(place, 0))
    order.remove(first)
    rng.shuffle(order)
    return [first, *order]


def check_is_due(real_clips: int, checks: int, percent: int, secret: str) -> bool:
    """At 5 percent, one check falls in every 20 real clips, at a place that only `secret` predicts."""
    if percent == 0:
        return False
    return real_clips > (checks + _offset(secret, checks)) * 100 / percent


@lru_cache(maxsize=4096)
def _offset(secret: str, checks: int) -> float:
    return Random(f"{secret}:{checks}").random()
