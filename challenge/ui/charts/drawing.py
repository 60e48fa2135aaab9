"""What all charts share: axes measured in percent, and SVG elements that escape what they are given."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeGuard

from django.template.defaultfilters import floatformat
from django.utils.functional import Promise
from django.utils.html import conditional_escape, escape
from django.utils.safestring import SafeString, mark_safe

Text = str | Promise
Domain = tuple[float, float]

COLOURS = 8
TICKS_WANTED = 5
NO_VALUE = "–"


@dataclass(frozen=True)
class Chart(ABC):
    title: Text

    @abstractmethod
    def draw(self) -> object:
        """Return what `challenge/ui/charts/figure.html` shows: a `template`, its `rows` and perhaps a `legend`."""


@dataclass(frozen=True, kw_only=True)
class Options:
    note: Text = ""
    hide_title: bool = False
    digits: int = 2
    unit: Text = ""

    def format(self, value: float | None) -> str:
        return f"{self.round(value)}{self.unit}" if is_number(value) else NO_VALUE

    def round(self, value: float) -> str:
        """Half up, as tables do: 4.125 reads 4.13."""
        return floatformat(f"{value:.9f}", f"{self.digits}u")


@dataclass(frozen=True)
class Axis:
    low: float
    high: float

    @classmethod
    def covering(cls, values: Iterable[float | None], domain: Domain | None = None) -> "Axis":
        """The given domain, or else the smallest one with round ends that holds the values."""
        if domain and domain[0] < domain[1]:
            return cls(*domain)
        numbers = [value for value in values if is_number(value)] or [0.0]
        low, high = min(numbers), max(numbers)
        if math.isclose(low, high, abs_tol=1e-9):
            # One value is shown against zero. Going past it would take a full score of 100 off its scale.
            low, high = (min(low, 0), max(high, 0)) if abs(high) > 1e-9 else (0, 1)
        step = round_step((high - low) / TICKS_WANTED)
        slack = min(step, 1) * 1e-9  # An end that is round but for floating point stays where it is.
        return cls(math.floor((low + slack) / step) * step, math.ceil((high - slack) / step) * step)

    def position(self, value: float) -> float:
        """Percent along the axis. A value beyond either end is drawn at that end."""
        return min(max(100 * (value - self.low) / (self.high - self.low), 0), 100)

    def ticks(self, *, whole: bool = False) -> dict[float, Text]:
        step = round_step((self.high - self.low) / (TICKS_WANTED + 1))
        if whole:
            step = max(step, 1)
        first, last = math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9)
        return {index * step: f"{index * step:z.10g}" for index in range(first, last + 1)}


def round_step(least: float) -> float:
    """The smallest of 1, 2 and 5 times a power of ten that is at least `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least * (1 - 1e-9))


def is_number(value: float | None) -> TypeGuard[float]:
    return value is not None and math.isfinite(value)


def percent(position: float) -> str:
    return f"{position:.2f}%"


def colour_class(index: int) -> str:
    return f"series-{index % COLOURS}"


def element(name: str, css: str = "", content: Text = "", **attributes: object) -> SafeString:
    written = "".join(f' {key.replace("_", "-")}="{escape(value)}"' for key, value in attributes.items())
    classes = f' class="{escape(css)}"' if css else ""
    return mark_safe(f"<{name}{classes}{written}>{conditional_escape(str(content))}</{name}>")


def join(elements: Iterable[SafeString]) -> SafeString:
    return mark_safe("".join(elements))


def tooltip(text: Text) -> SafeString:
    return element("title", content=text)


def vertical_line(css: str, x: float) -> SafeString:
    return element("line", css, x1=percent(x), x2=percent(x), y1=0, y2="100%")


def tick_labels(labels: list[tuple[float, Text]], *, y: str, roomy: int) -> SafeString:
    """Labels under a horizontal axis. When there are more than `roomy`, a phone shows every other one."""
    drawn = []
    for index, (x, label) in enumerate(labels):
        css = "chart-minor" if len(labels) > roomy and index % 2 else ""
        drawn.append(element("text", css, label, x=percent(x), y=y, dy=16, text_anchor="middle"))
    return join(drawn)
