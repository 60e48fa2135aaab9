"""Compares two scorecards, as two teams of one challenge on the items that they share."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from challenge.common.problems import InputError, Message
from scoring.aggregators.base import load_aggregator
from scoring.aggregators.snapshot import Snapshot
from scoring.domain.differences.comparison import Choice, Comparison, Mismatch, Scored, compare_teams
from scoring.domain.differences.setups import find_mismatches
from scoring.domain.scorecards import Scorecard


def compare_scorecards(first: Scorecard, second: Scorecard, choice: Choice) -> Comparison:
    _require_one_protocol(first, second)
    shared = {item for item, digest in first.item_digests.items() if second.item_digests.get(item) == digest}
    if not shared:
        raise InputError("The two were scored on different test sets, and have no item in common.")
    names = (first.name, second.name) if first.name != second.name else (f"{first.name} (1)", f"{second.name} (2)")
    snapshot = Snapshot(items=[item for item in first.snapshot.items if item.id in shared])
    for name, scorecard in zip(names, (first, second), strict=True):
        _add_team(snapshot, scorecard.snapshot, name, shared)

    aggregator = load_aggregator(first.protocol)
    tallies = aggregator.tally(snapshot)
    scored = Scored(first.protocol, snapshot, tallies, aggregator.combine(snapshot, tallies))
    mismatches = [*_other_items(first, second, len(shared)), *find_mismatches(first.setup, second.setup)]
    return compare_teams(scored, *names, choice, mismatches, list(_remarks(first, second, scored)))


def _require_one_protocol(first: Scorecard, second: Scorecard) -> None:
    ones, others = first.protocol.model_dump(), second.protocol.model_dump()
    if ones["name"] != others["name"]:
        raise InputError(
            "The two were scored under different protocols: %(first)s and %(second)s.",
            first=ones["name"],
            second=others["name"],
        )
    if keys := [key for key in ones if ones[key] != others[key]]:
        raise InputError(
            "The two were scored under different rules: their protocols differ in %(keys)s. Evaluate both with the "
            "same protocol and anchors.",
            keys=", ".join(keys),
        )


def _add_team(snapshot: Snapshot, own: Snapshot, name: str, items: Collection[str]) -> None:
    snapshot.simulated |= own.simulated
    snapshot.teams += [replace(team, name=name) for team in own.teams]
    snapshot.responses += [replace(row, team=name) for row in own.responses if row.item in items]
    snapshot.verdicts += [replace(row, team=name) for row in own.verdicts if row.item in items]
    snapshot.measurements += [replace(row, team=name) for row in own.measurements if row.item in items]


def _other_items(first: Scorecard, second: Scorecard, shared: int) -> Iterator[Mismatch]:
    counts = len(first.item_digests), len(second.item_digests)
    if counts != (shared, shared):
        message = Message(
            "The two were scored on different items (%(first)s and %(second)s). Only the %(count)s that they share "
            "are compared.",
            first=counts[0],
            second=counts[1],
            count=shared,
        )
        yield Mismatch(message)


def _remarks(first: Scorecard, second: Scorecard, scored: Scored) -> Iterator[Message]:
    yield from (error.message for each in (first, second) for error in each.errors)
    if sample := first.sample or second.sample:
        yield replace(sample, items=len(scored.snapshot.items)).message
    timings = {each.results.method.get("onset_source") for each in (first, second)}
    if len(timings) > 1:
        yield Message("Only one of the two came with word times, so the speech detector times both here.")
    yield from (note.message for note in scored.results.notes if note.warning)
