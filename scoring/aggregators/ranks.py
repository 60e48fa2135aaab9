"""Ranks and rank ranges for standings, whatever the equation."""

from collections.abc import Mapping

from scoring.aggregators.results import Difference, Standing
from scoring.aggregators.snapshot import RANKED_STATUSES
from scoring.maths.ranks import holm, rank, rank_ranges
from scoring.maths.rounding import Number


def rank_standings(standings: list[Standing], exact: Mapping[str, Number]) -> list[Standing]:
    """Rank on the unrounded finals and sort best first, in place. Teams absent from `exact` go last, unranked."""
    contenders = [standing.team for standing in standings if standing.status in RANKED_STATUSES]
    ranks = rank({team: exact[team] for team in contenders if team in exact})
    for standing in standings:
        standing.rank = ranks.get(standing.team)
    standings.sort(key=lambda standing: (standing.team not in exact, -exact.get(standing.team, 0), standing.team))
    return standings


def settle_differences(standings: list[Standing], differences: list[Difference]) -> list[Difference]:
    """Mark the clear differences, and give each ranked team its rank range.

    Ranked teams are one family of tests and pairs with an unranked team another, so a late entry moves no rank range.
    """
    ranked = [standing.team for standing in standings if standing.rank is not None]
    contenders = set(ranked)
    among_ranked: dict[int, float] = {}  # p-values by the place of the difference
    with_unranked: dict[int, float] = {}
    for place, each in enumerate(differences):
        if each.p_value is not None:
            family = among_ranked if each.first in contenders and each.second in contenders else with_unranked
            family[place] = each.p_value

    clear = {
        place
        for family in (among_ranked, with_unranked)
        for place, holds in zip(family, holm(list(family.values())), strict=True)
        if holds
    }
    if among_ranked:
        decided = [differences[place] for place in among_ranked if place in clear]
        ranges = rank_ranges(ranked, [(d.first, d.second) if d.value > 0 else (d.second, d.first) for d in decided])
        for standing in standings:
            standing.rank_range = ranges.get(standing.team)
    return [
        Difference(d.first, d.second, d.value, d.low, d.high, d.p_value, clear=place in clear)
        for place, d in enumerate(differences)
    ]
