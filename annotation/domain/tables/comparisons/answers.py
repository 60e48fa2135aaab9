"""Tells what a column of answers to pairs means: sides, winners' names or CMOS numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from annotation.domain.tables.cells import parse_score
from annotation.domain.tables.comparisons import words
from annotation.domain.tables.comparisons.rows import SIDE_VALUES, PairChoices
from annotation.domain.tables.rows import RatingRow
from annotation.maths.methods import CMOS, CMOS_REACH, PREFERENCE
from challenge.common.names import fold
from challenge.common.problems import InputError, Report


@dataclass(frozen=True, slots=True)
class Cell:
    """An answer as it was written, with the systems of its row."""

    row: RatingRow
    first: str
    second: str

    @property
    def text(self) -> str:
        return str(self.row.score)

    @property
    def named_side(self) -> int | None:
        for spell in (str, fold):
            if spell(self.text) in (names := [spell(self.first), spell(self.second)]):
                return 2 * names.index(spell(self.text)) - 1
        return None


@dataclass(frozen=True)
class Meaning:
    method: str
    values: list[float | None]  # the second against the first; None where an error was reported
    reach: float = CMOS_REACH


@lru_cache(maxsize=1024)
def side_of(text: str) -> int | None:
    """The vocabulary ignores signs and points, so numbers are told apart first."""
    if (number := parse_score(text)) is not None:
        return {1: -1, 2: 1}.get(int(number)) if number.is_integer() else None
    side = words.SIGNS.get(fold(text).replace(" ", "")) or words.SIDES.find(text)
    return SIDE_VALUES[side] if side else None


@lru_cache(maxsize=1024)
def grade_of(text: str) -> float | None:
    number = parse_score(text)
    return float(grade) if number is None and (grade := words.GRADES.find(text)) else number


def interpret(cells: Sequence[Cell], choices: PairChoices, report: Report) -> Meaning:
    """One column has one meaning, so that `1` is never a side in one row and a CMOS in the next."""
    given = {_key(text): SIDE_VALUES[side] for text, side in choices.answers.items()}
    open_cells = [cell for cell in cells if _key(cell.text) not in given] if given else cells
    decisive = [cell for cell in open_cells if cell.named_side is not None or side_of(cell.text) != 0]
    all_sides = all(side_of(cell.text) is not None for cell in decisive)
    all_names = all(cell.named_side is not None for cell in decisive)
    if not (given or choices.winner_names) and _is_cmos(cells, choices, all_sides or all_names):
        return _read_cmos(cells, choices, report)

    by_name = choices.winner_names or not all_sides
    if all_names and not by_name and (odd := [c for c in decisive if c.text in (c.first, c.second) and _differs(c)]):
        report.warning(
            "“%(value)s” was taken for a side, though a system has that name too. If the answers name the winners, "
            "use --winner-names.",
            file=odd[0].row.file,
            line=odd[0].row.line,
            value=odd[0].text,
        )
    if by_name and not (choices.winner_names or all_names):
        _refuse_mixed(decisive)
    values: list[float | None] = []
    for cell in cells:
        readings = (given.get(_key(cell.text)), cell.named_side if by_name else None, side_of(cell.text))
        values.append(next((side for side in readings if side is not None), None))
        if values[-1] is None:
            report.error(
                "“%(value)s” is not a, b, tie or one of this line's systems. Say what it stands for "
                "(--answer VALUE=a, VALUE=b or VALUE=tie, or --missing VALUE).",
                file=cell.row.file,
                line=cell.row.line,
                value=cell.text[:50],
            )
    return Meaning(PREFERENCE, values)


def _refuse_mixed(cells: Sequence[Cell]) -> None:
    """Where systems are called like sides, one stray name must not turn all the other answers round."""
    name = next((cell for cell in cells if cell.named_side is not None and side_of(cell.text) is None), None)
    both = (cell for cell in cells if cell.named_side is not None and side_of(cell.text) is not None)
    if name and (doubtful := next(filter(_differs, both), None)):
        raise InputError(
            "“%(name)s” names a system, while other lines name sides. So “%(value)s” on line %(other)s could be "
            "either. Write all answers in one way.",
            file=name.row.file,
            line=name.row.line,
            name=name.text[:50],
            value=doubtful.text[:50],
            other=doubtful.row.line,
        )


def _differs(cell: Cell) -> bool:
    return cell.named_side != side_of(cell.text)


@lru_cache(maxsize=1024)
def _key(text: str) -> float | str:
    return fold(text) if (number := parse_score(text)) is None else number


def _is_headed_cmos(row: RatingRow) -> bool:
    return any(words.ANSWER_COLUMNS[0].find(name) == CMOS for name in (row.column, row.dimension))


def _is_cmos(cells: Sequence[Cell], choices: PairChoices, are_choices: bool) -> bool:
    if choices.scale or choices.positive or _is_headed_cmos(cells[0].row):
        return True
    grades = [grade for cell in cells if (grade := grade_of(cell.text)) is not None]
    if are_choices or 2 * len(grades) <= len(cells):
        return False
    # With no negative number among them, the numbers may as well be codes for the sides.
    if any(-CMOS_REACH <= grade < 0 for grade in grades):
        return True
    raise InputError(
        "The column “%(column)s” holds numbers from %(low)s to %(high)s, which may be codes or grades. Say what each "
        "code stands for, as in --answer 1=a --answer 0=b, or give the grades' scale, as in --scale 1-7.",
        file=cells[0].row.file,
        column=cells[0].row.column,
        low=f"{min(grades):g}",
        high=f"{max(grades):g}",
    )


def _read_cmos(cells: Sequence[Cell], choices: PairChoices, report: Report) -> Meaning:
    lowest, highest = choices.scale or (-CMOS_REACH, CMOS_REACH)
    middle, sign = (lowest + highest) / 2, -1 if choices.positive == "a" else 1
    values: list[float | None] = []
    for cell in cells:
        grade = grade_of(cell.text)
        values.append(sign * (grade - middle) if grade is not None and lowest <= grade <= highest else None)
        if values[-1] is None:
            report.error(
                "“%(value)s” is not a grade from %(lowest)s to %(highest)s. If it stands for a missing one, say so "
                "(--missing); if the scale is another, give it (--scale).",
                file=cell.row.file,
                line=cell.row.line,
                value=cell.text[:50],
                lowest=lowest,
                highest=highest,
            )
    if not choices.positive:
        report.warning(
            "“%(column)s” was read as in ITU-T P.800: above %(middle)s, the second system is the better. If it is the "
            "first, use --positive a.",
            file=cells[0].row.file,
            column=cells[0].row.column,
            middle=f"{middle:g}",
        )
    is_choice = not (choices.scale or _is_headed_cmos(cells[0].row)) and set(values) <= set(SIDE_VALUES.values())
    return Meaning(PREFERENCE if is_choice else CMOS, values, highest - middle)
