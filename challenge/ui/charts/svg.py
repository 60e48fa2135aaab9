"""A chart as an SVG file of its own, for a paper. It has the marks of the page's chart, with SVG text around them."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from unicodedata import east_asian_width

from django.contrib.staticfiles import finders
from django.utils.safestring import SafeString, mark_safe

from challenge.ui.charts.drawing import COLOURS, Text, colour_class, element, join
from challenge.ui.charts.plots import Scatter
from challenge.ui.charts.rows import Intervals

WIDTH, MARGIN, GAP = 720, 16, 14
LINE, ROW = 18, 24
FONT = 13
NARROW = 0.62  # of the font's size: what a Latin letter takes, with room to spare
MARKS = r"^\.chart-(?:fill|dot|cloud|band|stroke|grid|whisker|guide) .*$"


def to_svg(chart: Intervals | Scatter, notes: Sequence[str] = ()) -> str:
    """`notes` stand under the chart, so that they go wherever the file goes."""
    top = MARGIN + 2 * LINE
    body, width, bottom = _rows(chart, top) if isinstance(chart, Intervals) else _plot(chart, top)
    width = max(width, _width(chart.title) + 2 * MARGIN)
    lines = [line for note in (chart.note, *notes) for line in _wrap(str(note), width - 2 * MARGIN)]
    height = bottom + LINE * len(lines) + MARGIN
    parts = [
        element("title", content=chart.title),
        element("style", content=mark_safe(_styles())),
        element("rect", width=width, height=height, fill="#fff"),
        element("text", "", chart.title, x=MARGIN, y=MARGIN + FONT, font_weight=600),
        body,
        *(element("text", "", line, x=MARGIN, y=bottom + LINE * place) for place, line in enumerate(lines, 1)),
    ]
    frame = {"xmlns": "http://www.w3.org/2000/svg", "viewBox": f"0 0 {width} {height}", "role": "img"}
    drawn = element("svg", "series-0", join(parts), width=width, height=height, **frame)
    return re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", drawn) + "\n"  # XML cannot hold these


def _rows(chart: Intervals, top: int) -> tuple[SafeString, int, int]:
    drawing = chart.draw()
    values = [f"{row.text} {row.detail}".strip() for row in drawing.rows]
    left = MARGIN + max((_width(row.label) for row in drawing.rows), default=0) + GAP
    right = GAP + max(map(_width, values), default=0) + MARGIN
    span, height = max(WIDTH - left - right, WIDTH // 2), ROW * len(values)
    parts = [_area(drawing.grid + drawing.guides(), left, top, span, height)]
    for place, (row, value) in enumerate(zip(drawing.rows, values, strict=True)):
        y = top + ROW * place
        parts += [
            element("text", "", row.label, x=MARGIN, y=y + 16),
            _area(row.marks, left, y, span, ROW, row.colour),
            element("text", "", value, x=left + span + GAP, y=y + 16),
        ]
    parts.append(_area(drawing.axis(), left, top + height, span, ROW))
    return join(parts), left + span + right, top + height + ROW


def _plot(chart: Scatter, top: int) -> tuple[SafeString, int, int]:
    drawing, left = chart.draw(), 4 * MARGIN
    span, bottom = WIDTH - left - 3 * MARGIN, top + LINE + chart.height + 2 * LINE
    parts = [
        element("text", "", chart.y_label, x=MARGIN, y=top),
        _area(drawing.marks, left, top + LINE, span, chart.height),
        element("text", "", chart.x_label, x=left + span // 2, y=bottom, text_anchor="middle"),
    ]
    for index, series in enumerate(chart.series):
        bottom += LINE
        parts.append(element("circle", f"chart-dot {colour_class(index)}", cx=MARGIN + 5, cy=bottom - 4, r=5))
        parts.append(element("text", "", series.label, x=MARGIN + LINE, y=bottom))
    width = max([WIDTH, *(_width(series.label) + 3 * MARGIN for series in chart.series)])
    return join(parts), width, bottom + MARGIN


def _area(marks: SafeString, x: int, y: int, width: int, height: int, colour: str = "") -> SafeString:
    """Marks are placed in percent, which an inner <svg> gives a meaning."""
    return element("svg", colour, marks, x=x, y=y, width=width, height=height, overflow="visible")


def _width(text: Text) -> int:
    return round(FONT * sum(1 if east_asian_width(character) in "WF" else NARROW for character in str(text)))


def _wrap(text: str, width: int) -> Iterator[str]:
    """Breaks between words, inside very long ones such as a signature, or between characters that are not Latin."""
    line = ""
    for word in re.findall(r"[!-~]{1,40} *|.", text):
        if line and _width(line + word) > width:
            yield line
            line = ""
        line += word
    if line:
        yield line


def _styles() -> str:
    """The pages' rules in the light theme. Programs that convert SVG know no CSS variables, so these are filled in."""
    tokens, charts = (
        Path(str(finders.find(f"challenge/ui/{name}.css"))).read_text(encoding="utf-8") for name in ("tokens", "charts")
    )
    light = dict(reversed(re.findall(r"--([\w-]+): (#\w+)", tokens)))
    rules = [
        f"text {{ fill: var(--ink); font-family: 'Noto Sans CJK SC', sans-serif; font-size: {FONT}px; }}",
        *(f".series-{index} {{ color: var(--series-{index}); }}" for index in range(COLOURS)),
        *re.findall(MARKS, charts.replace("var(--mark, var(--series-0))", "currentColor"), re.MULTILINE),
    ]
    return re.sub(r"var\(--([\w-]+)\)", lambda found: light[found[1]], " ".join(rules))
