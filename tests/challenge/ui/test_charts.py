import re

import pytest
from django.template import Context, Template
from hypothesis import example, given, settings
from hypothesis import strategies as st

from challenge.ui.charts import (
    Bars,
    Boxes,
    Cell,
    Columns,
    HeatMap,
    Histogram,
    Intervals,
    Lines,
    Point,
    Row,
    Sample,
    Scatter,
    Series,
    Shares,
)
from challenge.ui.charts.drawing import Axis

finite = st.floats(-1e9, 1e9)
gappy = st.one_of(finite, st.none(), st.just(float("nan")), st.just(float("inf")))


def render(chart):
    return Template("{% load charts %}{% chart value %}").render(Context({"value": chart}))


def every_kind(label, values):
    rows = [Row(label, value, value, value, href=label) for value in values]
    series = [Series(label, [Point(x, y, y, y, label) for x, y in enumerate(values)])] * 2
    samples = [Sample(label, values)] * 2
    return [
        Bars(label, rows),
        Intervals(label, rows),
        Boxes(label, samples),
        Shares(label, [label] * 2, [Sample(label, [0, len(values)])]),
        Histogram(label, samples),
        Columns(label, [label] * len(values), samples),
        Scatter(label, series, diagonal=True),
        Lines(label, series),
        HeatMap(label, [label], [label] * len(values), [[Cell(value) for value in values]], centre=0),
    ]


@given(st.lists(finite, min_size=1))
@example([500000001.0, -0.125])
def test_an_axis_holds_its_values_and_has_a_few_ticks(values):
    axis = Axis.covering(values)
    assert axis.low - 1e-6 <= min(values) <= max(values) <= axis.high + 1e-6
    assert 2 <= len(axis.ticks()) <= 8


@settings(max_examples=20)
@given(st.lists(gappy, max_size=4))
def test_every_mark_lies_within_the_chart_whatever_is_missing(values):
    for chart in every_kind("a", values):
        markup = render(chart)
        assert not re.search(r"\b(nan|inf|None)\b", markup)
        assert all(0 <= float(number) <= 100 for number in re.findall(r'="(-?[\d.]+)%"', markup))


@pytest.mark.parametrize("chart", every_kind('"><script>', [1, 2]), ids=lambda chart: type(chart).__name__)
def test_labels_stay_text_and_no_style_is_inline(chart):
    markup = render(chart)
    assert "&lt;script&gt;" in markup
    assert "<script" not in markup
    assert "style" not in markup


def test_marks_stand_where_their_values_are():
    markup = render(Intervals("Final", [Row("Aurora", 4, 3.5, 4.5)], domain=(1, 5)))
    assert 'x1="62.50%" x2="87.50%"' in markup
    assert 'cx="75.00%"' in markup
    assert 'x="25.00%" width="25.00%"' in render(Bars("Bias", [Row("Aurora", -1)], domain=(-2, 2)))


def test_a_histogram_counts_every_value_once():
    chart = Histogram("Delay", [Sample("Aurora", [-5, 0, 0.3, 0.3, 0.45, 0.5, 9])], bins=5, x_domain=(0, 0.5))
    assert [count for _, count in chart.draw().rows] == ["2", "0", "0", "2", "3"]


def test_a_box_gives_its_quantiles_in_words():
    assert "percentiles: 5, 25, 50, 75, 95" in render(Boxes("Delay", [Sample("Aurora", range(101))], digits=0))


def test_embedded_styles_need_no_other_file():
    styles = Template("{% load charts %}{% embedded_styles %}").render(Context())
    assert ".chart-fill" in styles
    assert "--series-0:" in styles
    assert "url(" not in styles


@pytest.mark.parametrize("values", [[100], [100, 100.0], [0, 100.00000000000003], [12, 100]])
def test_an_axis_of_points_ends_at_100(values):
    assert Axis.covering(values).high == 100


def test_charts_round_halves_up_as_tables_do():
    [row] = Intervals("", [Row("a", 4.125, -0.001, 4.145)]).draw().rows
    assert (row.text, row.detail) == ("4.13", "[0.00, 4.15]")
