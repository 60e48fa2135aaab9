"""The audit's figures."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from challenge.protocol import Dimension
from challenge.protocol.schema import Score
from challenge.ui.charts import Cell, Chart, Columns, HeatMap, Intervals, Point, Row, Sample, Scatter, Series
from challenge.ui.tags.text import say
from scoring.maths.calibration import Calibration
from scoring.maths.calibration.teams import TeamBias

FLAGGED_COLOUR = 1


def level_name(dimension: Dimension, value: Score) -> str:
    if isinstance(value, str):
        return next((say(level.title) for level in dimension.levels if level.value == value and level.title), value)
    return f"{value:.3g}"


def calibration_plot(result: Calibration) -> Chart:
    ends = float(result.levels[0]), float(result.levels[-1])
    margin = (ends[1] - ends[0]) / 16

    def within(value: float | None) -> float | None:
        return None if value is None else min(max(value, ends[0]), ends[1])

    points = [
        Point(
            each.judge,
            each.human,
            within(each.low),
            within(each.high),
            label=_("Clips: %(count)s") % {"count": each.clips},
        )
        for each in result.curve
    ]
    return Scatter(
        _("What the raters gave, for each score of the judge"),
        [Series(_("Raters' mean"), points)],
        diagonal=True,
        x_ticks={float(level): f"{level:g}" for level in result.levels},
        x_domain=(ends[0] - margin, ends[1] + margin),
        y_domain=(ends[0] - margin, ends[1] + margin),
        x_label=_("The judge's score"),
        y_label=_("Raters' mean"),
        height=240,
        note=_("With 95% intervals. A judge that agrees with the raters lies on the diagonal."),
    )


def confusion_table(result: Calibration, dimension: Dimension) -> Chart:
    names = [level_name(dimension, level) for level in result.levels]
    cells = [[Cell(count) for count in row] for row in result.confusion]
    if result.ordered:
        note = _("Rows: the raters' mean, rounded. Columns: the judge.")
    else:
        note = _("Rows: the raters' majority. Columns: the judge. Clips with no majority are left out.")
    return HeatMap(_("Confusion table"), names, names, cells, digits=0, note=note)


def score_spread(result: Calibration, dimension: Dimension) -> Chart:
    by_judge = [sum(column) for column in zip(*result.confusion, strict=True)]
    samples = [Sample(_("Judge"), by_judge), Sample(_("Raters' mean"), [sum(row) for row in result.confusion])]
    return Columns(_("Clips at each score"), [level_name(dimension, level) for level in result.levels], samples)


def team_bias(title: str, teams: Sequence[TeamBias], ordered: bool) -> Chart | None:
    def scaled(value: float | None) -> float | None:
        return value if value is None or ordered else 100 * value

    rows = [
        Row(
            team.system,
            scaled(team.relative),
            scaled(team.low),
            scaled(team.high),
            colour=FLAGGED_COLOUR if team.flagged else 0,
            note=_("Flagged") if team.flagged else "",
        )
        for team in sorted(teams, key=lambda team: -(team.relative or 0))
        if team.relative is not None
    ]
    return (
        Intervals(title, rows, reference=0, digits=2 if ordered else 0, unit="" if ordered else "%") if rows else None
    )
