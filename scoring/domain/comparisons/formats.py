"""The results and answers of side-by-side tests as JSON and as sheets."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter

from annotation.domain.tables.comparisons.rows import ANCHOR, REFERENCE, SIDE_VALUES, AnswerRow
from annotation.maths.methods import MUSHRA, PREFERENCE
from challenge.common.tables.writer import Cell, Sheet
from scoring.aggregators.side_by_side.groups import ComparisonResults
from scoring.aggregators.snapshot import Answer, Comparison
from scoring.domain import archive_schema as schema
from scoring.domain.result_formats import plain

Rows = Iterator[list[Cell]]
CHOICES = {value: side for side, value in SIDE_VALUES.items()}


def comparison_json(found: ComparisonResults) -> dict[str, Any]:
    """For exports and the API. Each group has the keys of `humdial preferences --json`."""
    written = plain(schema.COMPARISON_RESULTS.write(found))
    groups = [{"language": g["language"], "dimension": g["dimension"], **g["figures"]} for g in written["groups"]]
    return {**written["comparison"], "failing_raters": found.failing_raters, "groups": groups}


def encode_comparisons(found: Sequence[ComparisonResults]) -> str:
    """What a `Release` row keeps for its pages."""
    return json.dumps([schema.COMPARISON_RESULTS.write(each) for each in found], ensure_ascii=False) if found else ""


def decode_comparisons(text: str) -> list[ComparisonResults]:
    fields = [schema.COMPARISON_RESULTS.read(each) for each in json.loads(text or "[]")]
    return TypeAdapter(list[ComparisonResults]).validate_python(fields) if fields else []


def answer_rows(test: Comparison) -> Iterator[tuple[Answer, AnswerRow]]:
    """One row for a pair, and one for each clip of MUSHRA. People's come first, and then the judges'."""
    yield from ((answer, row) for answer in test.answers for row in _rows_of(test, answer))
    for answer in test.judges_answers:
        yield from ((answer, replace(row, method=PREFERENCE, is_judge=True)) for row in _rows_of(test, answer))


def _rows_of(test: Comparison, answer: Answer) -> Iterator[AnswerRow]:
    language, task, key = answer.item.split("/", 2)
    is_mushra = test.method == MUSHRA
    sides = [(system, "") for system in answer.systems] if is_mushra else [(answer.systems[0], answer.systems[1])]
    for (first, second), score in zip(sides, answer.scores, strict=True):
        control = "" if first not in test.controls else REFERENCE if first == test.controls[0] else ANCHOR
        place = (language, answer.dimension, test.study)
        yield AnswerRow(test.method, answer.rater, (task, key), first, second, score, *place, control=control)


def answers_sheet(tests: Sequence[Comparison]) -> Sheet:
    """`system_a` came first. A pair's score is the second against the first."""

    def rows() -> Rows:
        for test in tests:
            for answer, row in answer_rows(test):
                _, task, key = answer.item.split("/", 2)
                choice = CHOICES[int(row.value)] if row.method == PREFERENCE else None
                given: list[Cell] = [row.rater, key, row.first, row.second, choice, None if choice else row.value]
                place: list[Cell] = [row.language, row.dimension, task, test.study, row.method, row.control]
                kind = "judge" if row.is_judge else answer.kind
                yield [*given, *place, kind, answer.excluded, (answer.details or {}).get("time")]

    header = ["rater", "item", "system_a", "system_b", "choice", "score", "language", "dimension", "task", "study"]
    return Sheet("Comparisons", [*header, "method", "control", "assignment", "excluded", "time"], rows())


def strengths_sheet(found: Sequence[ComparisonResults]) -> Sheet:
    """A test with no figures, such as an abandoned tie-break, has a row for each team all the same."""

    def rows() -> Rows:
        for each in found:
            test = each.comparison
            about: list[Cell] = [test.study, test.method, test.answered, test.wanted]
            about.append(test.tie_break.state if test.tie_break else None)
            for group in each.groups:
                for s in group.figures.systems:
                    figures: list[Cell] = [s.answers, s.strength, s.mean, s.low, s.high, s.rank]
                    yield [*about, group.language, group.dimension, s.system, *figures, *(s.rank_range or [None] * 2)]
            yield from ([*about, None, None, team, *[None] * 8] for team in test.teams if not each.groups)

    header = ["study", "method", "answered", "planned", "tie_break", "language", "dimension", "system", "answers"]
    return Sheet("Strengths", [*header, "strength", "mean", "low", "high", "rank", "best_rank", "worst_rank"], rows())


def pairs_sheet(found: Sequence[ComparisonResults]) -> Sheet:
    rows: Rows = (
        [
            *(each.comparison.study, each.comparison.method, group.language, group.dimension, p.first, p.second),
            *(p.wins, p.ties, p.losses, p.value, p.low, p.high, p.p_value, p.clear),
        ]
        for each in found
        for group in each.groups
        for p in group.figures.pairs
    )
    header = ["study", "method", "language", "dimension", "first", "second", "wins", "ties", "losses", "value"]
    return Sheet("Pairs", [*header, "low", "high", "p_value", "clear"], rows)
