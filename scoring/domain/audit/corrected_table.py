"""What templates/scoring/audit/corrected_table.html shows, on the audit's page, the public page and in reports."""

from itertools import groupby
from typing import Any

from django.utils.translation import gettext as _

from challenge.protocol import Protocol
from challenge.ui.charts import Intervals, Row
from challenge.ui.tags.text import say
from scoring.aggregators.results import Results
from scoring.domain.audit.corrected import CorrectedLeaderboard
from scoring.domain.audit.corrected_formats import Beside, ask, qualify, set_beside, warn_of
from scoring.domain.result_formats import round_value

OFFICIAL_COLOUR = 7


def lay_out_corrected(
    protocol: Protocol, official: Results, leaderboard: CorrectedLeaderboard | None
) -> dict[str, Any] | None:
    if leaderboard is None:
        return None
    columns = [column for column in leaderboard.results.columns if column.headline] or leaderboard.results.columns
    teams = set_beside(official, leaderboard)
    return {
        "columns": columns,
        "ranked": any(each.corrected.rank for each in teams),
        "rows": [
            (
                each,
                [(column, each.official.figure(column.key), each.corrected.figure(column.key)) for column in columns],
            )
            for each in teams
        ],
        "plot": _plot(leaderboard.results, teams),
        "samples": [
            (protocol.dimension(key).title, list(samples))
            for key, samples in groupby(leaderboard.samples, lambda sample: sample.dimension)
        ],
        "warnings": warn_of(leaderboard),
        "questions": ask(leaderboard),
        "notes": qualify(leaderboard),
    }


def _plot(results: Results, teams: list[Beside]) -> Intervals | None:
    column, rows = results.columns[0], []
    for each in teams:
        before, after = each.official.figure(column.key), each.corrected.figure(column.key)
        if after.value is not None:
            official = _("%(team)s, official") % {"team": each.official.team}
            rows.append(Row(each.corrected.team, round_value(after.value, column), after.low, after.high))
            rows.append(Row(official, round_value(before.value, column), before.low, before.high, "", OFFICIAL_COLOUR))
    title = _("%(column)s, corrected and official, with 95%% intervals") % {"column": say(column.title)}
    return Intervals(title, rows, digits=column.decimals, unit=column.unit) if rows else None
