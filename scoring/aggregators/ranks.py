"""Ranks and rank ranges for standings, whatever the equation."""

from collections.abc import Mapping
from dataclasses import replace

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
    among_ranked: dict[Difference, float] = {}
    with_unranked: dict[Difference, float] = {}
    for difference in differences:
        if difference.p_value is not None:
            family = among_ranked if difference.first in ranked and difference.second in ranked else with_unranked
            family[difference] = difference.p_value

    clear = {
        difference
        for family in (among_ranked, with_unranked)
        for difference, holds in zip(family, holm(list(family.values())), strict=True)
        if holds
    }
    if among_ranked:
        wins = [(d.first, d.second) if d.value > 0 else (d.second, d.first) for d in among_ranked if d in clear]
        ranges = rank_ranges(ranked, wins)
        for standing in standings:
            standing.rank_range = ranges.get(standing.team)
    return [replace(difference, clear=difference in clear) for difference in differences]
