"""A table whose cells are shaded by their values."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.safestring import SafeString

from challenge.ui.charts.drawing import Axis, Chart, Domain, Options, Text, colour_class, element, is_number

# Ink keeps a contrast of 4.5 on shades up to this opacity, in the light and the dark theme.
FAINTEST, STRONGEST = 0.05, 0.55


@dataclass(frozen=True)
class Cell:
    value: float | None
    href: str = ""
    text: Text = ""


@dataclass(frozen=True)
class DrawnCell:
    text: Text
    href: str
    colour: str
    shade: SafeString


@dataclass(frozen=True)
class HeatDrawing:
    rows: list[tuple[Text, list[DrawnCell]]]
    template = "challenge/ui/charts/heat.html"


@dataclass(frozen=True)
class HeatMap(Options, Chart):
    """With a `centre`, values above it are teal and those below it amber."""

    rows: Sequence[Text]
    columns: Sequence[Text]
    cells: Sequence[Sequence[Cell]]
    domain: Domain | None = None
    centre: float | None = None

    def draw(self) -> HeatDrawing:
        axis = Axis.covering([self.centre, *(cell.value for row in self.cells for cell in row)], self.domain)
        drawn = [[self.draw_cell(cell, axis) for cell in row] for row in self.cells]
        return HeatDrawing(list(zip(self.rows, drawn, strict=True)))

    def draw_cell(self, cell: Cell, axis: Axis) -> DrawnCell:
        text = cell.text or self.format(cell.value)
        if not is_number(cell.value):
            return DrawnCell(text, cell.href, "", SafeString())
        centre = 0 if self.centre is None else axis.position(self.centre)
        strength = (axis.position(cell.value) - centre) / max(centre, 100 - centre)
        opacity = FAINTEST + (STRONGEST - FAINTEST) * abs(strength)
        shade = element("rect", "chart-fill", width="100%", height="100%", rx=5, opacity=f"{opacity:.2f}")
        return DrawnCell(text, cell.href, colour_class(int(strength < 0)), shade)
