"""The corrected leaderboard in words, as JSON and as tables, the same for pages, commands, the API and exports."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from challenge.common.problems import Message
from challenge.common.tables.writer import Cell, Sheet
from scoring.aggregators.results import FINAL, OVERALL, Results, Standing
from scoring.domain import archive_schema as schema
from scoring.domain.audit.corrected import LEAST_CLIPS_PER_TEAM, CorrectedLeaderboard
from scoring.domain.audit.explanations import describe_atypical, describe_narrowing
from scoring.domain.result_formats import leaderboard_json, plain


@dataclass(frozen=True)
class Beside:
    """One team as it stands officially, and as people would have scored it."""

    official: Standing
    corrected: Standing
    moved: int  # places gained


def set_beside(official: Results, leaderboard: CorrectedLeaderboard) -> list[Beside]:
    """In the corrected order. Ranks among different teams cannot be compared, and then nobody has moved."""
    pairs = [(official.standing(each.team) or each, each) for each in leaderboard.results.standings]
    same_field = all(bool(before.rank) == bool(after.rank) for before, after in pairs)
    return [Beside(before, after, ((before.rank or 0) - (after.rank or 0)) * same_field) for before, after in pairs]


def warn_of(leaderboard: CorrectedLeaderboard) -> list[Message]:
    """Why a corrected figure may mislead, or is missing."""
    warnings = []
    if leaderboard.partial:
        warnings.append(Message("Only what people have audited is corrected. The judge's other scores stand."))
    if atypical := sorted({team for sample in leaderboard.samples for team in sample.atypical}):
        warnings.append(describe_atypical(atypical))
    if lacking := sorted({team for sample in leaderboard.samples for team in sample.lacking}):
        warnings.append(
            Message(
                "Not corrected, and left out of this ranking: %(teams)s. A team needs %(count)s rated clips of each "
                "corrected dimension in each language.",
                teams=", ".join(lacking),
                count=LEAST_CLIPS_PER_TEAM,
            )
        )
    return warnings


def qualify(leaderboard: CorrectedLeaderboard) -> list[Message]:
    """What a reader must know to take the figures rightly."""
    notes = [Message("Penalties stand. The correction is to the raters of this audit; others might differ.")]
    if narrowed := [sample.narrowed for sample in leaderboard.samples if sample.narrowed is not None]:
        notes.append(describe_narrowing(fmean(narrowed)))
    return notes


def ask(leaderboard: CorrectedLeaderboard) -> list[Message]:
    """Each open question, and what would settle it."""
    return [
        Message(
            "%(first)s or %(second)s? More audited clips for each team that would probably settle it: %(count)s.",
            first=each.first,
            second=each.second,
            count=each.more_clips,
        )
        if each.more_clips
        else Message(
            "%(first)s or %(second)s? Even auditing every reply on the corrected dimensions "
            "would probably not settle it.",
            first=each.first,
            second=each.second,
        )
        for each in leaderboard.open_questions
    ]


def corrected_json(official: Results, leaderboard: CorrectedLeaderboard | None) -> dict[str, Any] | None:
    if leaderboard is None:
        return None
    written = plain(schema.CORRECTED_LEADERBOARD.write(leaderboard))
    rows = leaderboard_json(leaderboard.results)["leaderboard"]
    for row, each in zip(rows, set_beside(official, leaderboard), strict=True):
        before = each.official
        row["official"] = {"final": before.final, "rank": before.rank, "rank_range": plain(before.rank_range)}
    return {
        "leaderboard": rows,
        "differences": written.pop("results")["differences"],
        **written,
        "warnings": plain(warn_of(leaderboard)),
        "summary": plain([*ask(leaderboard), *qualify(leaderboard)]),
    }


def corrected_sheets(official: Results, leaderboard: CorrectedLeaderboard | None) -> Sequence[Sheet]:
    """A row for each team and corrected column, unrounded. The final's row has the ranks."""
    header = ["team", "column", "official", "corrected", "low", "high"]
    header += ["official_rank", "rank", "best_rank", "worst_rank", "note"]
    rows: list[list[Cell]] = []
    questions: list[list[Cell]] = []
    if leaderboard:
        remarks = warn_of(leaderboard)
        for each in set_beside(official, leaderboard):
            before, after = each.official, each.corrected
            note = " ".join(map(str, filter(None, [after.withheld, *remarks])))
            for key in (column.key for column in leaderboard.results.columns):
                figure = after.figure(key, OVERALL)
                ranks = [before.rank, after.rank, *(after.rank_range or (None, None))] if key == FINAL else [None] * 4
                values = [before.figure(key).value, figure.value, figure.low, figure.high]
                rows.append([after.team, key, *values, *ranks, note])
        questions = [[each.first, each.second, each.gap, each.more_clips] for each in leaderboard.open_questions]
    return [
        Sheet("Corrected by people", header, rows),
        Sheet("Open questions", ["first", "second", "gap", "more_clips_per_team"], questions),
    ]
