"""Scores and ranks from the judged and measured columns alone. A team with an unscored reply gets no figure."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations
from typing import Any

from django.conf import settings

from challenge.common.problems import Message
from challenge.models import Challenge
from challenge.protocol import Protocol
from judging.models import Appointment
from scoring.aggregators.base import Aggregator, load_aggregator
from scoring.aggregators.duplex.columns import STRICT_FINAL
from scoring.aggregators.ranks import rank_standings, settle_differences
from scoring.aggregators.results import FINAL, OVERALL, Column, Note, Results, Standing
from scoring.aggregators.snapshot import ELIMINATED, Snapshot, Team
from scoring.domain.differences.columns import find_columns
from scoring.domain.result_formats import round_value
from scoring.maths.rounding import exactly

MACHINE_SCORE = Message("Score without raters")


@dataclass(frozen=True)
class Entry:
    """One package of one team, tallied."""

    team: Team
    tally: Any
    outstanding: int  # replies that lack a value
    unjudged: int  # verdicts that are owed, though timing rules may give a label in their place

    def unscored(self, has_judge: bool) -> int:
        """Where there is a judge, an estimate only stands in for a verdict that is missing."""
        return max(self.outstanding, self.unjudged if has_judge else 0)


def has_judge(challenge: Challenge) -> bool:
    """The environment's judge is appointed only by the first run that asks it."""
    official = Appointment.objects.filter(challenge=challenge).values_list("official_tasks", flat=True)
    return any(official) or bool(settings.HUMDIAL_JUDGE_URL and settings.HUMDIAL_JUDGE_MODEL)


def has_machine_scores(protocol: Protocol) -> bool:
    return not protocol.side_by_side and len(_rated(protocol)) < len(protocol.dimensions)


def _rated(protocol: Protocol) -> set[str]:
    return {dimension.key for dimension in protocol.dimensions if dimension.scored_by == "raters"}


def _machine_weights(protocol: Protocol) -> dict[str, Fraction]:
    """A component is the mean of its dimensions, so each one that raters score takes an equal share away."""
    rated = _rated(protocol)
    return {
        each.key: exactly(each.weight or 0) * sum(key not in rated for key in each.dimensions) / len(each.dimensions)
        for each in protocol.components
    }


def without_raters(protocol: Protocol) -> Protocol:
    """The components that are left keep their proportions, and weigh 1 together."""
    rated, weights = _rated(protocol), _machine_weights(protocol)
    total = sum(weights.values()) or 1
    components = [
        each.model_copy(update={"dimensions": kept, "weight": float(weights[each.key] / total) or None})
        for each in protocol.components
        if (kept := [key for key in each.dimensions if key not in rated])
    ]
    return protocol.model_copy(update={"components": components}) if rated else protocol


def tally_entries(protocol: Protocol, evidence: Snapshot) -> dict[str, Entry]:
    """Ratings are not read, and a team that is off the shortlist is scored like any other."""
    teams = [replace(team, status="ranked") if team.status == ELIMINATED else team for team in evidence.teams]
    evidence = replace(evidence, teams=teams, ratings=[], excluded_clips=[])
    aggregator, rated = load_aggregator(without_raters(protocol)), _rated(protocol)
    tallies, entries = aggregator.tally(evidence), {}
    for team in teams:
        alone = aggregator.combine(replace(evidence, teams=[team]), tallies, intervals=False)
        standing = alone.standings[0]
        items = {value.item for value in alone.items if value.outstanding and value.dimension not in rated}
        unjudged: Counter[str] = Counter()
        for owed in standing.outstanding:
            unjudged[owed.dimension] += owed.count if owed.source == "judge" else 0
        entries[team.name] = Entry(team, tallies[team.name], len(items), max(unjudged.values(), default=0))
    return entries


def rank_entries(
    protocol: Protocol,
    testset: Snapshot,
    entries: Sequence[Entry],
    judged: bool,
    *,
    by: str = "",
    contenders: Collection[str] | None = None,
) -> Results:
    """The ranked column has the key FINAL. Where the protocol defines none, it is a copy of the column `by`.

    With `contenders`, only those teams get ranks. The others still set Equation 2's anchors.
    """
    aggregator, rated = load_aggregator(without_raters(protocol)), _rated(protocol)
    tallies = {each.team.name: each.tally for each in entries if not each.unscored(judged)}
    # The names of items that were left out are a secret where the inputs are blind.
    field = Snapshot([each.team for each in entries if each.team.name in tallies], testset.items)
    results = aggregator.combine(field, tallies)
    columns = [c for c in results.columns if rated.isdisjoint(c.dimensions) and c != STRICT_FINAL]
    results = replace(results, columns=columns, items=[], tables=[], precision=None)
    results.summary_keys = tuple(key for key in results.summary_keys if key != STRICT_FINAL.key)
    for standing in results.standings:
        standing.outstanding = [each for each in standing.outstanding if each.source != "raters"]
    if not results.has_final:
        _rank_on_column(results, aggregator, field, tallies, by)
    elif note := _describe_weights(protocol):
        results.columns[0] = replace(results.columns[0], title=MACHINE_SCORE)
        results.notes.insert(0, Note(note))
    if contenders is not None:
        results.standings = [each for each in results.standings if each.team in contenders]
        pairs = [each for each in results.differences if each.first in contenders and each.second in contenders]
        results.differences = pairs
    _rank(results)
    for entry in entries:
        if (count := entry.unscored(judged)) and (contenders is None or entry.team.name in contenders):
            why = Message("Replies without a score: %(count)s.", count=count)
            results.standings.append(Standing(entry.team.name, entry.team.status, withheld=why))
    return results


def rankable_columns(results: Results) -> list[Column]:
    return [each for each in results.columns if each.headline and each.better != "neither" and each.key != FINAL]


def _describe_weights(protocol: Protocol) -> Message | None:
    whole, kept = sum(each.weight or 0 for each in protocol.components), float(sum(_machine_weights(protocol).values()))
    if not whole or round(kept / whole, 6) == 1:
        return None
    return Message(
        "This score is not the final. It takes the judged and measured columns, which make %(share)s%% of the final, "
        "and scales their weights to add up to 1: %(weights)s.",
        share=f"{100 * kept / whole:.3g}",
        weights=", ".join(f"{c.key} × {c.weight:.3g}" for c in without_raters(protocol).components if c.weight),
    )


def _rank_on_column(
    results: Results, aggregator: Aggregator, field: Snapshot, tallies: dict[str, Any], by: str
) -> None:
    candidates = Results(results.languages, rankable_columns(results), [])
    if not candidates.columns:
        return
    column = find_columns(candidates, [by])[0] if by else candidates.columns[0]
    results.columns.insert(0, replace(column, key=FINAL, group=""))
    results.method["ranked_on"] = column.key
    message = Message("These columns add up to no final, so the ranks are those of one: %(key)s.", key=column.key)
    results.notes.insert(0, Note(message))
    for standing in results.standings:
        # The figures belong to the cached tally, so they are copied.
        standing.figures = {
            scope: {**own, FINAL: standing.figure(column.key, scope)} for scope, own in standing.figures.items()
        }
        standing.final, standing.withheld = round_value(standing.figure(FINAL).value, column), None
    pairs = combinations([each.team for each in results.standings if each.final is not None], 2)
    found = [gap for pair in pairs for gap in aggregator.pair(field, tallies, pair, [column.key], OVERALL).values()]
    # A positive difference must mean that the first team is the better one.
    flipped = [replace(gap, first=gap.second, second=gap.first) for gap in found]
    results.differences = flipped if column.better == "lower" else found


def _rank(results: Results) -> None:
    sign = -1 if results.has_final and results.columns[0].better == "lower" else 1
    scored = [each for each in results.standings if each.final is not None]
    rank_standings(results.standings, {each.team: sign * (each.figure(FINAL).value or 0) for each in scored})
    for standing in results.standings:
        standing.rank_range = None
    results.differences = settle_differences(results.standings, results.differences)
