"""Tags that draw the values in `challenge.ui.charts`."""

from pathlib import Path

from django import template
from django.contrib.staticfiles import finders
from django.utils.safestring import SafeString, mark_safe

from challenge.ui.charts import Chart
from challenge.ui.charts.drawing import Axis, colour_class, element, is_number
from challenge.ui.charts.rows import draw_block, draw_interval, draw_span

STYLESHEETS = (
    "challenge/ui/tokens.css",
    "challenge/ui/base.css",
    "challenge/ui/components.css",
    "challenge/ui/charts.css",
)

register = template.Library()


@register.inclusion_tag("challenge/ui/charts/figure.html")
def chart(value: Chart) -> dict[str, object]:
    return {"chart": value, "drawing": value.draw()}


@register.simple_tag
def spark_bar(value: float | None, start: float = 0, end: float = 1, colour: int = 0) -> SafeString:
    """A bar for a table cell. Screen readers skip it, so the figure must stand beside it."""
    axis = Axis.covering([value], (start, end))
    marks = draw_block("chart-track", axis, axis.low, axis.high)
    if is_number(value):
        marks += draw_block("chart-fill", axis, axis.low, value)
    return spark(marks, colour)


@register.simple_tag
def spark_interval(
    value: float | None, low: float | None, high: float | None, start: float, end: float, colour: int = 0
) -> SafeString:
    """A dot on its interval for a table cell, on an axis from `start` to `end`."""
    axis = Axis.covering([value, low, high], (start, end))
    return spark(draw_span("chart-grid", axis, axis.low, axis.high) + draw_interval(axis, value, low, high), colour)


def spark(marks: SafeString, colour: int) -> SafeString:
    return element("svg", f"spark {colour_class(colour)}", marks, width="100%", height=16, aria_hidden="true")


@register.simple_tag
def embedded_styles() -> SafeString:
    """The whole design system in a <style> element, for a report that is saved as one file."""
    sheets = (Path(str(finders.find(name))).read_text(encoding="utf-8") for name in STYLESHEETS)
    return mark_safe(f"<style>{''.join(sheets)}</style>")
