"""`humdial.score`: finals and ranks from a table of components."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from challenge.common.problems import Message, Problem
from challenge.protocol import Protocol
from humdial.library.arguments import AnyPath, PathOrRows, open_protocol, open_table, unreadable_as_input_error
from scoring.aggregators.results import Results, Standing
from scoring.domain.component_tables import SUMMARY_ROWS, score_with_columns
from scoring.domain.duplex.delay_anchors import read_anchors, with_anchors
from scoring.domain.duplex.protocols import has_anchors
from scoring.domain.result_formats import leaderboard_json


@dataclass(frozen=True)
class ScoreResult:
    leaderboard: list[Standing]  # The best team comes first.
    columns: dict[str, str | None]  # What each heading was taken for, or None if it was not used.
    warnings: list[Problem]
    details: Results = field(repr=False)  # All that the aggregator gave. Its shape is internal.

    def as_json(self) -> dict[str, Any]:
        return {**leaderboard_json(self.details), "columns": self.columns}


@unreadable_as_input_error()
def score(
    file: PathOrRows, protocol: AnyPath | Protocol, *, anchors: str | int | tuple[float, float] | None = None
) -> ScoreResult:
    """Works out finals and ranks from each team's components. Raises InputError.

    The delay score's `anchors` are "2026", "teams", or the fastest delay and the baseline's in seconds.
    """
    rules, warnings = open_protocol(protocol)
    if anchors is not None:
        text = ",".join(map(str, anchors)) if isinstance(anchors, tuple | list) else str(anchors)
        rules = with_anchors(rules, read_anchors(text))
    results, columns = score_with_columns(rules, open_table(file))
    warnings += [Problem("warning", each) for each in _doubts(results, anchors is None and has_anchors(rules))]
    return ScoreResult(results.standings, columns, warnings, results)


def _doubts(results: Results, anchors_may_help: bool) -> Iterator[Message]:
    yield from (note.message for note in results.notes if note.warning)
    for standing in results.standings:
        if SUMMARY_ROWS.find(standing.team):
            yield Message(
                "“%(team)s” was taken for a team. If this row sums up the others, remove it.", team=standing.team
            )
        if standing.withheld:
            yield Message("%(team)s has no final. %(cause)s", team=standing.team, cause=standing.withheld)
    if anchors_may_help and all(standing.final is None for standing in results.standings):
        yield Message("To score without a baseline, add --anchors 2026.")
