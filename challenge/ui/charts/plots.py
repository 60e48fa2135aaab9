"""Charts on two axes. Each carries a table of its figures for those who cannot see it."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from django.utils.safestring import SafeString

from challenge.ui.charts.drawing import (
    Axis,
    Chart,
    Domain,
    Options,
    Text,
    colour_class,
    element,
    is_number,
    join,
    percent,
    round_step,
    tick_labels,
    tooltip,
    vertical_line,
)

MOST_LABELS = 11
MOST_DOTS_ON_A_LINE = 40


@dataclass(frozen=True)
class Point:
    x: float
    y: float | None
    low: float | None = None
    high: float | None = None
    label: Text = ""


@dataclass(frozen=True)
class Series:
    label: Text
    points: Sequence[Point]


@dataclass(frozen=True)
class Sample:
    label: Text
    values: Sequence[float]
    href: str = ""

    def numbers(self) -> list[float]:
        return [value for value in self.values if is_number(value)]


@dataclass(frozen=True)
class PlotDrawing:
    marks: SafeString
    legend: list[tuple[Text, str]]
    headings: list[Text]
    rows: list[list[Text]]
    template = "challenge/ui/charts/plot.html"


@dataclass(frozen=True, kw_only=True)
class PlotOptions(Options):
    x_label: Text = ""
    y_label: Text = ""
    x_domain: Domain | None = None
    y_domain: Domain | None = None
    reference: float | None = None
    height: int = 200

    def draw_y_axis(self, axis: Axis, *, whole: bool = False) -> SafeString:
        drawn = []
        for tick, label in axis.ticks(whole=whole).items():
            y = percent(100 - axis.position(tick))
            drawn.append(element("line", "chart-grid", x1=0, x2="100%", y1=y, y2=y))
            drawn.append(element("text", "", label, x=-8, y=y, dy=4, text_anchor="end"))
        if self.reference is not None:
            y = percent(100 - axis.position(self.reference))
            drawn.append(element("line", "chart-guide", x1=0, x2="100%", y1=y, y2=y))
        return join(drawn)

    def draw_columns(self, labels: Sequence[Text], samples: Sequence[Sample], x_axis: SafeString) -> PlotDrawing:
        heights = [value for sample in samples for value in sample.numbers()]
        axis = Axis.covering([0, self.reference, *heights], self.y_domain)
        drawn = [self.draw_y_axis(axis, whole=self.digits == 0), x_axis]
        for number, sample in enumerate(samples):
            for index, (label, value) in enumerate(zip(labels, sample.values, strict=True)):
                if not is_number(value):
                    continue
                slot = 100 / len(labels)
                width = 0.8 * slot / len(samples)
                bottom, top = sorted((axis.position(0), axis.position(value)))
                column = element(
                    "rect",
                    f"chart-fill {colour_class(number)}",
                    tooltip(f"{sample.label} {label}: {self.format(value)}"),
                    x=percent((index + 0.1) * slot + number * width),
                    y=percent(100 - top),
                    width=percent(0.95 * width),
                    height=percent(top - bottom),
                    rx=2,
                )
                drawn.append(column)
        rows: list[list[Text]] = [
            [label, *(self.format(sample.values[index]) for sample in samples)] for index, label in enumerate(labels)
        ]
        headings = [self.x_label, *(sample.label for sample in samples)]
        return PlotDrawing(join(drawn), legend_of(samples), headings, rows if heights else [])


def legend_of(named: Sequence[Series | Sample]) -> list[tuple[Text, str]]:
    return [(each.label, colour_class(index)) for index, each in enumerate(named)] if len(named) > 1 else []


def draw_x_labels(labels: list[tuple[float, Text]]) -> SafeString:
    stride = max(math.ceil(len(labels) / MOST_LABELS), 1)
    return tick_labels(labels[::stride], y="100%", roomy=6)


@dataclass(frozen=True)
class Columns(PlotOptions, Chart):
    """Upright bars in groups. Each sample has one value for each label."""

    labels: Sequence[Text]
    samples: Sequence[Sample]
    digits: int = field(default=0, kw_only=True)

    def draw(self) -> PlotDrawing:
        centres = [(100 * (index + 0.5) / len(self.labels), label) for index, label in enumerate(self.labels)]
        return self.draw_columns(self.labels, self.samples, draw_x_labels(centres))


@dataclass(frozen=True)
class Histogram(PlotOptions, Chart):
    """Counts of raw values in at most about `bins` bins. Values outside `x_domain` count in the end bins."""

    samples: Sequence[Sample]
    bins: int = 24
    digits: int = field(default=0, kw_only=True)

    def draw(self) -> PlotDrawing:
        values = [value for sample in self.samples for value in sample.numbers()]
        span = Axis.covering(values, self.x_domain)
        width = round_step((span.high - span.low) / self.bins)
        count = math.ceil((span.high - span.low) / width - 1e-9)
        axis = Axis(span.low, span.low + count * width)
        counted = []
        for sample in self.samples if values else []:
            indexes = (math.floor(axis.position(value) * count / 100 + 1e-9) for value in sample.numbers())
            counts = Counter(min(index, count - 1) for index in indexes)
            counted.append(Sample(sample.label, [counts[index] for index in range(count)]))
        edges = [round(axis.low + index * width, 9) for index in range(count + 1)]
        labels = [f"{edges[index]:zg} – {edges[index + 1]:zg}" for index in range(count)]
        ticks = [(axis.position(tick), label) for tick, label in axis.ticks().items()]
        return self.draw_columns(labels, counted, draw_x_labels(ticks))


@dataclass(frozen=True)
class Scatter(PlotOptions, Chart):
    """Points, with an upright whisker where one has an interval. `diagonal` draws y = x."""

    series: Sequence[Series]
    x_ticks: Mapping[float, Text] | None = None
    diagonal: bool = False

    def draw(self) -> PlotDrawing:
        points = [point for series in self.series for point in series.points if is_drawable(point)]
        x_axis = Axis.covering((point.x for point in points), self.x_domain)
        heights = [value for point in points for value in (point.y, point.low, point.high)]
        y_axis = Axis.covering([self.reference, *heights], self.y_domain)
        ticks = self.x_ticks or x_axis.ticks(whole=all(isinstance(point.x, int) for point in points))
        drawn = [
            join(vertical_line("chart-grid", x_axis.position(tick)) for tick in ticks),
            draw_x_labels([(x_axis.position(tick), label) for tick, label in ticks.items()]),
            self.draw_y_axis(y_axis),
            draw_diagonal(x_axis, y_axis) if self.diagonal else SafeString(),
        ]
        rows: list[list[Text]] = []
        for index, series in enumerate(self.series):
            shown = [point for point in series.points if is_drawable(point)]
            drawn.append(element("g", colour_class(index), self.marks(shown, x_axis, y_axis)))
            rows += [[f"{series.label} {point.label}", *self.describe(point)] for point in shown]
        return PlotDrawing(join(drawn), legend_of(self.series), ["", self.x_label, self.y_label], rows)

    def describe(self, point: Point) -> tuple[Text, Text]:
        x = (self.x_ticks or {}).get(point.x, f"{round(point.x, self.digits + 1):z.10g}")
        interval = f" [{self.format(point.low)}, {self.format(point.high)}]" if is_number(point.low) else ""
        return x, self.format(point.y) + interval

    def marks(self, points: list[Point], x_axis: Axis, y_axis: Axis) -> SafeString:
        drawn = []
        for point in points:
            if is_number(point.low) and is_number(point.high):
                x = percent(x_axis.position(point.x))
                low, high = (percent(100 - y_axis.position(end)) for end in (point.low, point.high))
                drawn.append(element("line", "chart-stroke", x1=x, x2=x, y1=low, y2=high))
            drawn.append(self.draw_dot("chart-dot chart-cloud", point, x_axis, y_axis))
        return join(drawn)

    def draw_dot(self, css: str, point: Point, x_axis: Axis, y_axis: Axis) -> SafeString:
        x, y = self.describe(point)
        return element(
            "circle",
            css,
            tooltip(f"{point.label} ({x}, {y})".strip()),
            cx=percent(x_axis.position(point.x)),
            cy=percent(100 - y_axis.position(point.y or 0)),
            r=4.5,
        )


@dataclass(frozen=True)
class Lines(Scatter):
    """Points joined in their order, on a band where they have intervals."""

    def marks(self, points: list[Point], x_axis: Axis, y_axis: Axis) -> SafeString:
        def path(pairs: list[tuple[float, float | None]]) -> str:
            return " ".join(
                f"{x_axis.position(x):.2f},{100 - y_axis.position(y):.2f}" for x, y in pairs if is_number(y)
            )

        outline = [(point.x, point.low) for point in points] + [(point.x, point.high) for point in reversed(points)]
        band = element("polygon", "chart-band", points=path(outline))
        line = element("polyline", "chart-stroke", points=path([(point.x, point.y) for point in points]))
        # Polylines take no percentages, so they go in a square that is stretched over the plot.
        stretched = element("svg", "", band + line, viewBox="0 0 100 100", preserveAspectRatio="none")
        dotted = points if len(points) <= MOST_DOTS_ON_A_LINE else []
        return stretched + join(self.draw_dot("chart-dot", point, x_axis, y_axis) for point in dotted)


def is_drawable(point: Point) -> bool:
    return is_number(point.x) and is_number(point.y)


def draw_diagonal(x_axis: Axis, y_axis: Axis) -> SafeString:
    start, end = max(x_axis.low, y_axis.low), min(x_axis.high, y_axis.high)
    if start >= end:
        return SafeString()
    x1, x2 = (percent(x_axis.position(value)) for value in (start, end))
    y1, y2 = (percent(100 - y_axis.position(value)) for value in (start, end))
    return element("line", "chart-guide", x1=x1, x2=x2, y1=y1, y2=y2)
