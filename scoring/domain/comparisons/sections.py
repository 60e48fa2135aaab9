"""Lays out a side-by-side test for pages and reports: its words, its interval plot and its win matrix."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _

from annotation.domain.questions import comparable_dimensions
from annotation.domain.trials.answers import CONTROL_NAMES
from annotation.maths.methods import CMOS, MUSHRA, PREFERENCE, SCALES
from annotation.models import Control, Study
from challenge.common.problems import Message
from challenge.protocol import Protocol
from challenge.ui.charts import Cell, HeatMap, Intervals, Row
from challenge.ui.tags.text import say
from scoring.aggregators.results import OVERALL, Label, Note
from scoring.aggregators.side_by_side.explanations import (
    STRENGTH_UNITS,
    describe_doubts,
    describe_outcome,
    describe_progress,
)
from scoring.aggregators.side_by_side.groups import ComparisonResults
from scoring.aggregators.snapshot import ABANDONED, COMPLETE, DECLARED, RUNNING, Comparison
from scoring.domain.leaderboard.plots import MOST_TEAMS_IN_MATRIX, UNRANKED_COLOUR
from scoring.domain.result_formats import NO_VALUE
from scoring.maths.comparisons.figures import PairFigures, Preferences

STATES = {
    RUNNING: (Message("Under way"), "info"),
    COMPLETE: (Message("Awaiting its outcome"), "info"),
    DECLARED: (Message("Outcome declared"), "good"),
    ABANDONED: (Message("Abandoned"), "warn"),
}
CONTROLS = {name: Control(control).label for control, name in CONTROL_NAMES.items()}
STYLES = {PREFERENCE: ".0%", CMOS: "+z.2f", MUSHRA: "+z.1f"}
FULL_SHADES = {PREFERENCE: 0.5, CMOS: 2, MUSHRA: 30}  # the lead that gets the strongest shade


@dataclass(frozen=True)
class TeamLine:
    team: str
    official_rank: int | None  # when the tie-break was started
    rank: int | None = None
    rank_range: tuple[int, int] | None = None


@dataclass(frozen=True)
class Question:
    title: Label
    figures: Preferences
    outcome: list[Message]
    doubts: list[Note]
    plot: Intervals | None
    matrix: HeatMap | None
    pairs: list[tuple[PairFigures, str, str]]  # each with its value and its interval as text


@dataclass(frozen=True)
class Section:
    comparison: Comparison
    title: Label
    method: str
    notes: list[Note]
    questions: list[Question]

    @property
    def state(self) -> tuple[Message, str] | None:
        """A tie-break's, with its tone."""
        return STATES[self.comparison.tie_break.state] if self.comparison.tie_break else None

    @property
    def teams(self) -> list[TeamLine]:
        """A tie-break's, in their official order."""
        test = self.comparison
        found = {each.system: each for question in self.questions for each in question.figures.systems}
        return [
            TeamLine(team, rank, found[team].rank, found[team].rank_range) if team in found else TeamLine(team, rank)
            for team, rank in zip(test.teams, test.tie_break.ranks if test.tie_break else [], strict=False)
        ]


def lay_out_comparisons(protocol: Protocol, found: Sequence[ComparisonResults], scope: str = OVERALL) -> list[Section]:
    """A tie-break has one outcome, that of all languages together."""
    return [lay_out_comparison(protocol, each, OVERALL if each.comparison.tie_break else scope) for each in found]


def lay_out_comparison(protocol: Protocol, found: ComparisonResults, scope: str = OVERALL) -> Section:
    test, titles = found.comparison, {each.key: each.title for each in comparable_dimensions(protocol)}
    study = Study(name=test.study, method=test.method, from_protocol=test.official, has_reference=bool(test.controls))
    questions = [
        _question(titles.get(key, key), figures) for key in test.dimensions if (figures := found.figures(key, scope))
    ]
    return Section(test, study.title, study.method_title, describe_progress(found), questions)


def _question(title: Label, figures: Preferences) -> Question:
    style = ".1%" if figures.method == PREFERENCE else STYLES[figures.method]
    pairs = [
        (
            pair,
            format(pair.value, style),
            NO_VALUE if pair.low is None else f"[{pair.low:{style}}, {pair.high:{style}}]",
        )
        for pair in figures.pairs
    ]
    plots = _interval_plot(figures), _win_matrix(figures)
    return Question(title, figures, describe_outcome(figures), describe_doubts(figures), *plots, pairs)


def _interval_plot(figures: Preferences) -> Intervals | None:
    rows = [
        Row(
            say(CONTROLS.get(each.system, each.system)),
            *(each.value, each.low, each.high),
            colour=0 if each.rank else UNRANKED_COLOUR,
            note=_describe_range(each.rank_range),
        )
        for each in figures.systems
        if each.value is not None
    ]
    if not rows:
        return None
    if figures.method == MUSHRA:
        return Intervals(_("Means, with 95% intervals"), rows, domain=SCALES[MUSHRA], digits=1)
    note = say(STRENGTH_UNITS[figures.method])
    return Intervals(_("Strengths, with 95% intervals"), rows, reference=0, note=note)


def _describe_range(ranks: tuple[int, int] | None) -> str:
    return _("rank %(ranks)s") % {"ranks": "–".join(map(str, dict.fromkeys(ranks)))} if ranks else ""


def _win_matrix(figures: Preferences) -> HeatMap | None:
    even, full = 0.5 if figures.method == PREFERENCE else 0, FULL_SHADES[figures.method]
    cells = {}
    for pair in figures.pairs:
        for place, value in (
            ((pair.first, pair.second), pair.value),
            ((pair.second, pair.first), 2 * even - pair.value),
        ):
            mark = "≈" if not pair.clear else "▲" if value > even else "▼"
            cells[place] = Cell(value, text=f"{mark} {value:{STYLES[figures.method]}}")
    if not cells:
        return None
    paired = {team for team, _other in cells}
    teams = [each.system for each in figures.systems if each.system in paired][:MOST_TEAMS_IN_MATRIX]
    meaning = {
        PREFERENCE: _("How often the row won against the column, a tie being half."),
        CMOS: _("The row's CMOS against the column, from −3 to 3."),
        MUSHRA: _("The row's score less the column's, within the same trials."),
    }[figures.method]
    return HeatMap(
        _("Win matrix"),
        teams,
        teams,
        [[cells.get((row, column), Cell(None, text=NO_VALUE)) for column in teams] for row in teams],
        domain=(even - full, even + full),
        centre=even,
        note=meaning + " " + _("▲ clearly better, ▼ clearly worse, ≈ no clear difference."),
    )
