"""Charts with one labelled row for each thing compared. They are tables, so a screen reader gets every figure."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from challenge.ui.charts.drawing import (
    NO_VALUE,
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
    tick_labels,
    tooltip,
    vertical_line,
)
from challenge.ui.charts.plots import Sample

BOX_QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)


@dataclass(frozen=True)
class Row:
    label: Text
    value: float | None
    low: float | None = None
    high: float | None = None
    href: str = ""
    colour: int = 0
    note: Text = ""


@dataclass(frozen=True)
class DrawnRow:
    label: Text
    marks: SafeString
    text: str
    detail: Text = ""
    description: str = ""
    href: str = ""
    colour: str = ""


@dataclass(frozen=True)
class RowDrawing:
    rows: list[DrawnRow]
    scale: Axis
    reference: float | None = None
    legend: list[tuple[Text, str]] = field(default_factory=list)
    template = "challenge/ui/charts/rows.html"

    @cached_property
    def grid(self) -> SafeString:
        return join(vertical_line("chart-grid", self.scale.position(tick)) for tick in self.scale.ticks())

    def guides(self) -> SafeString:
        if self.reference is None:
            return SafeString()
        return vertical_line("chart-guide", self.scale.position(self.reference))

    def axis(self) -> SafeString:
        labels = [(self.scale.position(tick), label) for tick, label in self.scale.ticks().items()]
        return tick_labels(labels, y="0", roomy=3)


def draw_span(css: str, axis: Axis, low: float | None, high: float | None) -> SafeString:
    if not (is_number(low) and is_number(high)):
        return SafeString()
    return element("line", css, x1=percent(axis.position(low)), x2=percent(axis.position(high)), y1="50%", y2="50%")


def draw_block(css: str, axis: Axis, start: float, end: float, tip: str = "") -> SafeString:
    left, right = sorted((axis.position(start), axis.position(end)))
    content = tooltip(tip) if tip else ""
    return element("rect", css, content, x=percent(left), width=percent(right - left), y="25%", height="50%", rx=2)


def draw_interval(axis: Axis, value: float | None, low: float | None, high: float | None) -> SafeString:
    span = draw_span("chart-stroke", axis, low, high)
    if not is_number(value):
        return span
    return span + element("circle", "chart-dot", cx=percent(axis.position(value)), cy="50%", r=5)


@dataclass(frozen=True)
class Intervals(Options, Chart):
    """A dot for each value on a line from its low to its high end. `reference` draws a dashed line."""

    rows: Sequence[Row]
    domain: Domain | None = None
    reference: float | None = None

    def draw(self) -> RowDrawing:
        axis = Axis.covering(self.extent(), self.domain)
        drawn = [
            DrawnRow(
                row.label,
                self.marks(row, axis),
                self.format(row.value),
                self.detail(row),
                href=row.href,
                colour=colour_class(row.colour),
            )
            for row in self.rows
        ]
        return RowDrawing(drawn, axis, self.reference)

    def extent(self) -> list[float | None]:
        return [self.reference, *(value for row in self.rows for value in (row.value, row.low, row.high))]

    def marks(self, row: Row, axis: Axis) -> SafeString:
        return draw_interval(axis, row.value, row.low, row.high)

    def detail(self, row: Row) -> Text:
        if is_number(row.low) and is_number(row.high):
            return f"[{self.round(row.low)}, {self.round(row.high)}] {row.note}".strip()
        return row.note


@dataclass(frozen=True)
class Bars(Intervals):
    """Bars from zero, with a whisker where a row has an interval."""

    def extent(self) -> list[float | None]:
        return [0, *super().extent()]

    def marks(self, row: Row, axis: Axis) -> SafeString:
        if not is_number(row.value):
            return SafeString()
        return draw_block("chart-fill", axis, 0, row.value) + draw_span("chart-whisker", axis, row.low, row.high)


@dataclass(frozen=True)
class Boxes(Options, Chart):
    """Each sample's median, quartiles, and whiskers from its 5th to its 95th percentile."""

    samples: Sequence[Sample]
    domain: Domain | None = None
    reference: float | None = None

    def draw(self) -> RowDrawing:
        summaries = [quantiles(sample.numbers()) for sample in self.samples]
        axis = Axis.covering([self.reference, *(value for summary in summaries for value in summary)], self.domain)
        rows = [self.draw_box(sample, summary, axis) for sample, summary in zip(self.samples, summaries, strict=True)]
        return RowDrawing(rows, axis, self.reference)

    def draw_box(self, sample: Sample, summary: list[float], axis: Axis) -> DrawnRow:
        if not summary:
            return DrawnRow(sample.label, SafeString(), NO_VALUE, href=sample.href)
        low, first, median, third, high = summary
        description = _("5th, 25th, 50th, 75th and 95th percentiles: %(values)s") % {
            "values": ", ".join(self.format(value) for value in summary)
        }
        marks = draw_block("chart-band", axis, first, third, description) + draw_interval(axis, median, low, high)
        count = f"n = {len(sample.numbers())}"
        return DrawnRow(sample.label, marks, self.format(median), count, description, sample.href)


@dataclass(frozen=True)
class Shares(Options, Chart):
    """Bars split into `parts` that add up to 100%. A sample's values are its counts, one for each part."""

    parts: Sequence[Text]
    samples: Sequence[Sample]

    def draw(self) -> RowDrawing:
        legend = [(part, colour_class(index)) for index, part in enumerate(self.parts)]
        return RowDrawing([self.draw_bar(sample) for sample in self.samples], Axis(0, 100), legend=legend)

    def draw_bar(self, sample: Sample) -> DrawnRow:
        total = sum(sample.values)
        axis = Axis(0, total or 1)
        blocks, tips, start = [], [], 0.0
        for index, (part, count) in enumerate(zip(self.parts, sample.values, strict=True)):
            tips.append(f"{part}: {count:.10g}")
            blocks.append(draw_block(f"chart-fill {colour_class(index)}", axis, start, start + count, tips[-1]))
            start += count
        return DrawnRow(sample.label, join(blocks), "", f"n = {total:.10g}", ", ".join(tips), sample.href)


def quantiles(values: list[float]) -> list[float]:
    import numpy  # Template tags load at start-up, which should not wait for numpy.

    return [float(value) for value in numpy.quantile(values, BOX_QUANTILES)] if values else []
