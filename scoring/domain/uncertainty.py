"""What the intervals mean for a ranking, in plain words."""

from itertools import combinations
from statistics import NormalDist, fmean

from challenge.common.problems import Message
from scoring.aggregators.results import FINAL, Column, Figure, Results, Standing
from scoring.maths.planning import Precision

# Within this share of the scale from its best end, most scores are the best level and their spread is skewed.
CEILING_SHARE = 0.125


def find_ties(results: Results) -> list[list[Standing]]:
    """The longest runs of neighbours in the ranking among whom no difference is clear. Runs may overlap."""
    ranked = [standing for standing in results.standings if standing.rank is not None]
    clear = {frozenset((each.first, each.second)) for each in results.differences if each.clear}
    ties = []
    end = 0
    for start in range(len(ranked)):
        covered = end = max(end, start + 1)
        while end < len(ranked) and not any({ranked[end].team, other.team} in clear for other in ranked[start:end]):
            end += 1
        if end > covered:
            ties.append(ranked[start:end])
    return ties


def describe_ranking(results: Results) -> list[Message]:
    ranked = [standing for standing in results.standings if standing.rank is not None]
    if len(ranked) < 2 or not results.differences:
        return []
    tested = {frozenset((each.first, each.second)) for each in results.differences if each.p_value is not None}
    if any({first.team, second.team} not in tested for first, second in combinations(ranked, 2)):
        return [
            Message(
                "It is too early to say which teams differ: every score needs two items, "
                "and two raters where people give it."
            )
        ]
    ties = find_ties(results)
    if not ties:
        return [Message("Every team is clearly ahead of the next. There is no statistical tie.")]
    words = [Message("%(team)s is clearly first.", team=ranked[0].team)] if ranked[0].rank_range == (1, 1) else []
    for tie in ties:
        words.append(
            Message(
                "%(teams)s and %(last)s (ranks %(best)s to %(worst)s) are a statistical tie: "
                "chance could explain their order.",
                teams=", ".join(standing.team for standing in tie[:-1]),
                last=tie[-1].team,
                best=tie[0].rank,
                worst=tie[-1].rank,
            )
        )
    return words


def near_ceiling(figure: Figure, column: Column) -> bool:
    if figure.value is None or figure.low is None or column.scale is None:
        return False
    bottom, top = column.scale
    room = figure.value - bottom if column.better == "lower" else top - figure.value
    return room <= CEILING_SHARE * (top - bottom)


def columns_near_ceiling(results: Results, scope: str) -> list[Column]:
    return [
        column
        for column in results.columns
        if column.headline and any(near_ceiling(s.figure(column.key, scope), column) for s in results.standings)
    ]


def precision_of(results: Results) -> Precision | None:
    """Where the aggregator does not split the variance, nobody rates, and it is all put down to the items."""
    if results.precision:
        return results.precision
    if any(column.key == FINAL and column.source == "raters" for column in results.columns):
        return None  # A side-by-side test's variance is the raters' too, and is not split.
    widths = [each.high - each.low for each in results.differences if each.low is not None and each.high is not None]
    items = max((standing.figure(FINAL).count for standing in results.standings), default=0)
    if not widths or items < 2:
        return None
    variance = fmean((width / 2 / NormalDist().inv_cdf(0.975)) ** 2 for width in widths)
    return Precision(from_raters=0, from_items=variance, from_noise=0, raters=0, items=items)
