"""`humdial.preferences`: the results of side-by-side tests."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Unpack

from annotation.domain.tables.comparisons.reader import AnswersTable, read_answers
from annotation.domain.tables.comparisons.rows import REFERENCE, SIDE_VALUES, AnswerRow, PairChoices
from annotation.domain.tables.scales import Scale
from annotation.maths.methods import MUSHRA
from annotation.maths.mushra import LEAST_REFERENCE_SCORE, MOST_MISSED_PERCENT, screen_listeners
from challenge.common.problems import InputError, Message, Report
from humdial.library.arguments import ArgumentError, PathOrRows, open_table, unreadable_as_input_error
from humdial.library.rating_tables import TableOptions, TableResult, check_scale, read_options
from scoring.aggregators.side_by_side.explanations import describe_doubts, describe_outcome, describe_progress
from scoring.aggregators.side_by_side.groups import ComparisonResults
from scoring.domain import archive_schema as schema
from scoring.domain.releases.audit import is_release, open_release, standing_answers
from scoring.domain.result_formats import plain
from scoring.maths.comparisons.figures import Preferences
from scoring.maths.comparisons.mushra import Grade, compare_grades
from scoring.maths.comparisons.pairs import Choice, compare_pairs

MOST_SYSTEMS = 300


@dataclass(frozen=True, kw_only=True)
class GroupPreferences(Preferences):
    """The results on one dimension, in one language and study, by people or by one judge."""

    study: str | None
    language: str | None
    dimension: str
    judge: str | None
    excluded: list[str]  # the raters whom MUSHRA's screening left out

    @property
    def summary(self) -> list[Message]:
        return [*describe_outcome(self), *(note.message for note in describe_doubts(self))]

    def as_json(self) -> dict[str, Any]:
        names = {name: getattr(self, name) for name in ("study", "language", "dimension", "judge", "excluded")}
        return dict(plain({**names, **schema.PREFERENCES.write(self), "summary": self.summary}))


@unreadable_as_input_error()
def preferences(
    file: PathOrRows,
    *,
    system_a_column: str | None = None,
    system_b_column: str | None = None,
    answers: Mapping[Any, str] | None = None,
    winner_names: bool = False,
    positive: Literal["a", "b"] | None = None,
    scale: Scale | None = None,
    reference: str | None = None,
    anchors: str | Iterable[str] = (),
    screening: bool = True,
    **options: Unpack[TableOptions],
) -> TableResult[GroupPreferences]:
    """Ranks systems by preferences, CMOS or MUSHRA scores in a table, in rows or in a release. Raises InputError."""
    check_scale(scale)
    meanings = {str(value): side.strip().casefold() for value, side in (answers or {}).items()}
    if not SIDE_VALUES.keys() >= set(meanings.values()) or positive not in ("a", "b", None):
        raise ArgumentError("An answer stands for a, b or tie, and a positive number favours a or b.")
    pairs = PairChoices(
        *(system_a_column or "", system_b_column or "", meanings, winner_names, positive or "", scale, reference or ""),
        anchors=(anchors,) if isinstance(anchors, str) else tuple(anchors),
    )
    choices, source = read_options(options), open_table(file)
    name = source.name if isinstance(source, Path) else source.file
    if isinstance(source, Path) and is_release(source):
        table = _read_release(source)
    else:
        table = read_answers(source, choices, pairs)
    report = Report(list(table.warnings))
    excluded = _screen(table.rows, name, screening, report)
    groups: dict[tuple[str, ...], list[AnswerRow]] = defaultdict(list)
    for row in table.rows:
        if row.rater not in excluded[row.study]:
            groups[row.study, row.language, row.dimension, row.rater if row.is_judge else "", row.method].append(row)
    if not groups:
        raise InputError("Every rater fails MUSHRA's screening. To keep them, use --no-screening.", file=name)
    results = [_compare(rows, excluded[rows[0].study], name) for _, rows in sorted(groups.items())]
    return TableResult(results, table.layouts, report.warnings)


def _read_release(path: Path) -> AnswersTable:
    """Unlike a table, a release knows of unfinished plans and missing replies."""
    record, report = open_release(path), Report()
    for test in record.snapshot.comparisons:
        for note in describe_progress(ComparisonResults(test, [])):
            if note.warning:
                report.warning("%(group)s: %(warning)s", file=path.name, group=test.study, warning=note.message)
    return AnswersTable(standing_answers(record, path.name), report.warnings, [])


def _screen(rows: list[AnswerRow], file: str, applies: bool, report: Report) -> dict[str, list[str]]:
    """By study, the raters to leave out. In a study of ours an organizer has decided already."""
    excluded: dict[str, list[str]] = defaultdict(list)
    for study in sorted({row.study for row in rows if row.method == MUSHRA}):
        scores = [(row.rater, row.value) for row in rows if row.study == study and row.control == REFERENCE]
        if not scores and not study:
            report.warning(
                "No system is named like a hidden reference, so this is MUSHRA without a reference and nobody was "
                "screened. If there is one, name it (--reference).",
                file=file,
            )
        if failed := sorted(screen_listeners(scores)):
            excluded[study] = failed if applies and not study else []
            found = Message(
                "These raters scored the hidden reference below %(score)s in more than %(percent)s%% of their trials: "
                "%(raters)s.",
                score=LEAST_REFERENCE_SCORE,
                percent=MOST_MISSED_PERCENT,
                raters=", ".join(failed)[:1000],
            )
            if excluded[study]:
                report.warning(
                    "%(found)s They were left out. To keep them, use --no-screening.", file=file, found=found
                )
            else:
                report.warning("%(found)s Their scores count.", file=file, found=found)
    return excluded


def _compare(rows: list[AnswerRow], excluded: list[str], file: str) -> GroupPreferences:
    one = rows[0]
    if len({name for row in rows for name in (row.first, row.second) if name}) > MOST_SYSTEMS:
        raise InputError(
            "A test may compare at most %(limit)s systems. Do these columns name clips rather than systems?",
            file=file,
            limit=MOST_SYSTEMS,
        )
    # A judge is taken as given, as on the leaderboard, so its answers vary with the items alone.
    raters = [row.unit if row.is_judge else row.rater for row in rows]
    if one.method == MUSHRA:
        grades = [Grade(rater, row.unit, row.first, row.value) for rater, row in zip(raters, rows, strict=True)]
        found = compare_grades(grades, {row.first for row in rows if row.control})
    else:
        choices = [Choice(rater, r.unit, r.first, r.second, r.value) for rater, r in zip(raters, rows, strict=True)]
        found = compare_pairs(choices, one.method, one.reach)
    return GroupPreferences(
        **vars(replace(found, raters=1) if one.is_judge else found),
        study=one.study or None,
        language=one.language or None,
        dimension=one.dimension,
        judge=one.rater if one.is_judge else None,
        excluded=excluded,
    )
