"""Charts drawn on the server. A view builds one of these values, and `{% chart value %}` shows it."""

from challenge.ui.charts.drawing import Chart
from challenge.ui.charts.heat import Cell, HeatMap
from challenge.ui.charts.plots import Columns, Histogram, Lines, Point, Sample, Scatter, Series
from challenge.ui.charts.rows import Bars, Boxes, Intervals, Row, Shares

__all__ = [
    "Bars",
    "Boxes",
    "Cell",
    "Chart",
    "Columns",
    "HeatMap",
    "Histogram",
    "Intervals",
    "Lines",
    "Point",
    "Row",
    "Sample",
    "Scatter",
    "Series",
    "Shares",
]
