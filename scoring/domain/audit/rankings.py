"""How the ranking would change under another judge, or under the official one calibrated to the raters."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from challenge.protocol import Protocol
from scoring.aggregators.base import aggregate
from scoring.aggregators.results import FINAL, Column, Results
from scoring.aggregators.snapshot import Snapshot, Verdict
from scoring.domain.audit.rows import judges_verdicts
from scoring.maths.calibration import Calibration, Conclusion


@dataclass(frozen=True)
class Alternative:
    judge: str  # empty for the calibrated one
    results: Results
    replaced: int  # official verdicts that it changed or stood in for
    total: int


@dataclass(frozen=True)
class Place:
    value: float | None
    rank: int | None
    moved: int = 0  # places gained on the official ranking


@dataclass(frozen=True)
class Comparison:
    column: Column
    rows: list[tuple[str, list[Place]]]  # for each team: officially, then under each alternative


def rank_under_other_judges(protocol: Protocol, snapshot: Snapshot) -> list[Alternative]:
    """Where the other judge has no verdict the official one stands, and so does every overruling."""
    official = [verdict for verdict in snapshot.verdicts if verdict.official]
    standing = {(verdict.team, verdict.item): verdict for verdict in official}
    offered: dict[str, list[Verdict]] = {}
    for (judge, team, item, repeat), verdict in judges_verdicts(snapshot).items():
        current = standing.get((team, item))
        if repeat == 0 and (current is None or current.judge not in (judge, "")):
            offered.setdefault(judge, []).append(replace(verdict, official=True))
    alternatives = []
    for judge, verdicts in sorted(offered.items()):
        total = len(standing.keys() | {(verdict.team, verdict.item) for verdict in verdicts})
        alternatives.append(Alternative(judge, _score(protocol, snapshot, official + verdicts), len(verdicts), total))
    return alternatives


def usable_fits(protocol: Protocol, snapshot: Snapshot, audit: Sequence[Calibration]) -> list[Calibration]:
    """The official judge's groups that enter the score and have enough ratings for a monotone fit."""
    official = {verdict.judge for verdict in snapshot.verdicts if verdict.official}
    return [
        result
        for result in audit
        if result.fit
        and result.judge in official
        and result.conclusion != Conclusion.TOO_FEW
        and protocol.dimension(result.dimension).scored_by == "judge"
    ]


def rank_calibrated(protocol: Protocol, snapshot: Snapshot, audit: Sequence[Calibration]) -> Alternative | None:
    fits = {(each.judge, each.language, each.dimension): each.fit for each in usable_fits(protocol, snapshot, audit)}
    if not fits:
        return None
    languages = {item.id: item.language for item in snapshot.items}
    verdicts, changed = [], 0
    for verdict in snapshot.verdicts:
        if verdict.official:
            fitted: dict[str, Any] = {
                key: fit.apply(score)
                for key, score in verdict.scores.items()
                if (fit := fits.get((verdict.judge, languages[verdict.item], key)))
            }
            verdicts.append(replace(verdict, scores=verdict.scores | fitted) if fitted else verdict)
            changed += bool(fitted)
    return Alternative("", _score(protocol, snapshot, verdicts), changed, len(verdicts))


def compare_standings(official: Results, alternatives: Sequence[Alternative]) -> list[Comparison]:
    """The final, and each headline column that some alternative changes. Only the final has ranks."""
    versions = [official, *(alternative.results for alternative in alternatives)]
    comparisons = []
    for column in official.columns if alternatives else ():
        rows = [
            (standing.team, [_place(results, standing.team, column, standing.rank) for results in versions])
            for standing in official.standings
        ]
        changes = any(place.value != places[0].value for _, places in rows for place in places)
        if column.key == FINAL or (column.headline and changes):
            comparisons.append(Comparison(column, rows))
    return comparisons


def _place(results: Results, team: str, column: Column, official_rank: int | None) -> Place:
    standing = results.standing(team)
    if standing is None:
        return Place(None, None)
    if column.key != FINAL:
        return Place(standing.figure(column.key).value, None)
    return Place(standing.final, standing.rank, official_rank - standing.rank if official_rank and standing.rank else 0)


def _score(protocol: Protocol, snapshot: Snapshot, verdicts: list[Verdict]) -> Results:
    return aggregate(protocol, replace(snapshot, verdicts=verdicts), intervals=False)
