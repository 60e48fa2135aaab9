"""How the ranking would move under other choices. Nothing here touches the official result."""

from collections.abc import Mapping
from dataclasses import dataclass

from challenge.protocol import Protocol
from scoring.aggregators.base import load_aggregator
from scoring.aggregators.results import FINAL, OVERALL, Results
from scoring.aggregators.snapshot import Snapshot
from scoring.maths.ranks import rank

NOISE_DECIMALS = 9  # finals that agree this far differ only by floating-point error


@dataclass(frozen=True)
class Ranking:
    finals: dict[str, float]
    ranks: dict[str, int]


@dataclass(frozen=True)
class Sensitivity:
    """Rankings of the ranked teams. One that cannot be made for all of them is absent."""

    official: Ranking
    equal_weights: Ranking | None
    doubled: dict[str, Ranking]  # by the key of the column whose weight is doubled
    dropped: dict[str, Ranking]
    by_language: dict[str, Ranking]
    without_rater: dict[str, Ranking]
    unbiased: Ranking | None

    def alternatives(self) -> list[Ranking]:
        several = (self.doubled, self.dropped, self.by_language, self.without_rater)
        rankings = [self.equal_weights, self.unbiased, *(ranking for each in several for ranking in each.values())]
        return [ranking for ranking in rankings if ranking]


def assess_sensitivity(protocol: Protocol, snapshot: Snapshot, results: Results) -> Sensitivity | None:
    """None until two teams are ranked."""
    ranks = {standing.team: standing.rank for standing in results.standings if standing.rank is not None}
    if len(ranks) < 2:
        return None
    finals = {s.team: s.figure(FINAL).value or 0 for s in results.standings if s.team in ranks}
    weights = {column.key: column.weight for column in results.columns if column.weight}
    varied = weights if len(weights) > 1 else {}
    languages = results.languages if len(results.languages) > 1 else []
    effects = load_aggregator(protocol).rater_effects(snapshot, results)
    return Sensitivity(
        official=Ranking(finals, ranks),
        equal_weights=reweigh(results, dict.fromkeys(varied, 1)),
        doubled=_possible({key: reweigh(results, {**weights, key: 2 * weights[key]}) for key in varied}),
        dropped=_possible({key: reweigh(results, {**weights, key: 0}) for key in varied}),
        by_language=_possible({language: reweigh(results, {FINAL: 1}, language) for language in languages}),
        without_rater={rater: _rank(own, ranks) for rater, own in effects.without.items()} if effects else {},
        unbiased=_rank(effects.unbiased, ranks) if effects else None,
    )


def reweigh(results: Results, weights: Mapping[str, float], scope: str = OVERALL) -> Ranking | None:
    """Rank on a weighted mean of columns. The weights need not add up to 1."""
    total = sum(weights.values())
    if not total:
        return None
    finals = {}
    for standing in results.standings:
        if standing.rank is not None:
            finals[standing.team] = 0.0
            for key, weight in weights.items():
                if (value := standing.figure(key, scope).value) is None:
                    return None
                finals[standing.team] += weight * value / total
    return _rank(finals, finals)


def _rank(finals: Mapping[str, float], teams: Mapping[str, object]) -> Ranking:
    kept = {team: round(finals[team], NOISE_DECIMALS) for team in teams}
    return Ranking(kept, rank(kept))


def _possible(rankings: Mapping[str, Ranking | None]) -> dict[str, Ranking]:
    return {key: ranking for key, ranking in rankings.items() if ranking}
