"""The dashboard's figures as charts."""

import math
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta

import numpy as np
from django.utils.timezone import localtime
from django.utils.translation import gettext as _

from annotation.domain.monitoring.groups import Group
from annotation.domain.monitoring.progress import Progress
from annotation.domain.monitoring.raters import DimensionReport
from annotation.maths.agreement import nearest_level
from annotation.maths.peers import MIN_CLIPS_IN_COMMON, distances_between
from annotation.maths.trend import agreement_over_time
from challenge.ui.charts import Bars, Cell, Columns, HeatMap, Lines, Point, Row, Sample, Series
from challenge.ui.tags.text import language_title, say

MOST_RATERS_ON_THE_MAP = 30
DRIFT_WINDOWS = 8
MIN_RATINGS_IN_A_WINDOW = 10


def coverage_chart(progress: Progress, team_names: Mapping[int, str] | None) -> Bars:
    """Each team's coverage. If names are hidden, teams are sorted by it, so that order gives none away."""
    teams = sorted(progress.by_team.items(), key=lambda team: team_names[team[0]] if team_names else -team[1].percent)
    rows = [
        Row(team_names[team] if team_names else _("Hidden team"), share.percent, note=f"{share.done} / {share.wanted}")
        for team, share in teams
    ]
    return Bars(language_title(progress.language), rows, domain=(0, 100), digits=0, unit="%")


def histogram_chart(group: Group) -> Columns:
    sample = Sample(_("Ratings"), group.agreement.histogram)
    return Columns(_("Scores given"), [str(value) for value in group.dimension.values], [sample])


def trend_chart(group: Group) -> Lines | None:
    stretches = agreement_over_time(group.counted.clips, group.counted.values, ordered=not group.dimension.is_labels)
    if not stretches:
        return None
    times = group.times[group.rater_counts[group.scores.raters]]
    moments = [localtime(datetime.fromtimestamp(times[stretch.end], UTC)) for stretch in stretches]
    style = "%H:%M" if moments[-1] - moments[0] < timedelta(hours=20) else "%m-%d"
    lowest = min(0, *(alpha or 0 for stretch in stretches for alpha in (stretch.alpha, stretch.alpha_so_far)))
    numbered = list(enumerate(stretches, start=1))
    return Lines(
        _("Agreement over time"),
        [
            Series(_("All ratings so far"), [Point(x, stretch.alpha_so_far) for x, stretch in numbered]),
            Series(_("That stretch alone"), [Point(x, stretch.alpha) for x, stretch in numbered]),
        ],
        x_ticks={x: moment.strftime(style) for x, moment in enumerate(moments, start=1)},
        x_label=_("Stretches of equal size, by their end (%(zone)s)") % {"zone": moments[-1].tzname()},
        y_label=_("Alpha"),
        y_domain=(math.floor(5 * lowest) / 5, 1),
        reference=0,
    )


def rater_map(group: Group) -> HeatMap | None:
    if group.dimension.is_labels:
        return None
    workloads = np.bincount(group.counted.raters, minlength=len(group.raters))
    busiest = np.sort(np.argsort(-workloads, kind="stable")[:MOST_RATERS_ON_THE_MAP])
    shown = busiest[workloads[busiest] > 0]
    distances = distances_between(group.counted.of_raters(shown))[0]
    if np.isnan(distances).all():
        return None
    note = _(
        "The scatter of their differences in points, strictness aside, on at least %(count)s shared clips. "
        "A strongly shaded row is a rater who differs from everyone. At most the %(limit)s busiest raters are shown."
    )
    return HeatMap(
        _("How far each two raters differ"),
        [f"{number}. {group.raters[rater].name}" for number, rater in enumerate(shown, start=1)],
        [str(number) for number in range(1, len(shown) + 1)],
        [[Cell(distance) for distance in row] for row in distances.tolist()],
        digits=1,
        note=note % {"count": MIN_CLIPS_IN_COMMON, "limit": MOST_RATERS_ON_THE_MAP},
    )


def scale_use_chart(report: DimensionReport, group: Group) -> Columns:
    everyone = np.bincount(nearest_level(group.counted.values, np.array(group.levels)), minlength=len(group.levels))
    own = np.array(report.figures.histogram)
    samples = [
        Sample(label, (100 * counts / max(counts.sum(), 1)).tolist())
        for label, counts in ((_("This rater"), own), (_("The whole panel"), everyone))
    ]
    return Columns(_("Use of the scale"), [str(value) for value in group.dimension.values], samples, unit="%")


def drift_chart(group: Group, place: int) -> Lines | None:
    """The rater's distance from their peers, from their first ratings to their last."""
    gaps = group.screening.gaps[group.scores.raters == place] if group.screening else np.array([])
    gaps = gaps[~np.isnan(gaps)]
    count = min(DRIFT_WINDOWS, len(gaps) // MIN_RATINGS_IN_A_WINDOW)
    if count < 2:
        return None
    points, done = [], 0
    for window in np.array_split(gaps, count):
        done += len(window)
        mean, margin = float(window.mean()), float(2 * window.std(ddof=1) / np.sqrt(len(window)))
        points.append(Point(done, mean, mean - margin, mean + margin))
    return Lines(
        _("Bias as the work goes on"),
        [Series(say(group.dimension.title), points)],
        x_label=_("Ratings compared"),
        y_label=_("Points above peers"),
        reference=0,
    )
