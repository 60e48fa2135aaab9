import csv
import json
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks.coverage import DESIGNS, measure_coverage
from scoring.maths.intervals import NO_RATER, estimate_mean, mean_interval, number


def estimate(rows, **options):
    scores, items, raters = np.array(rows).T
    return estimate_mean(scores.astype(float), items, raters, **options)


@pytest.mark.parametrize("name", ["T10", "T10-T13", "T10-T11"])
def test_intervals_match_the_reference_on_vcc2020(reference_data, name):
    expected = json.loads((reference_data / "ratings/expected.json").read_text())
    expected = expected["datasets"]["vcc2020.csv"]["en"]["recommended_interval"][name]
    with (reference_data / "ratings/vcc2020.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["language"] == "en"]
    systems = np.array([row["system"] for row in rows])
    columns = [np.array([float(row["score"]) for row in rows])]
    columns += [number([row[key] for row in rows]) for key in ("item", "rater")]
    first, *second = (
        estimate_mean(*(column[systems == system] for column in columns), by_item=False) for system in name.split("-")
    )

    interval = (first - second[0] if second else first).interval()

    assert interval.estimate == pytest.approx(expected["estimate"], abs=1e-9)
    assert interval.standard_error == pytest.approx(expected["se"], abs=1e-9)
    assert interval.degrees_of_freedom == pytest.approx(expected["df"], abs=1e-9)


def test_without_raters_it_is_the_plain_t_interval_and_the_paired_t_test():
    first, second = [5, 3, 3, 1, 5, 5, 3], [3, 3, 1, 1, 5, 3, 1]
    assert mean_interval(first, range(7)).bounds == pytest.approx(
        tuple(stats.ttest_1samp(first, 0).confidence_interval())
    )
    a, b = (estimate([(score, item, NO_RATER) for item, score in enumerate(scores)]) for scores in (first, second))
    assert (a - b).interval().p_value == pytest.approx(stats.ttest_rel(first, second).pvalue)


def test_a_clip_with_many_ratings_counts_no_more_than_a_clip_with_one():
    assert estimate([(5, 0, 0), (4, 0, 1), (4, 0, 2), (1, 1, 0)]).value == Fraction(8, 3)


@pytest.mark.parametrize(
    "rows",
    [
        pytest.param([(4, 0, 0), (2, 1, 0), (3, 2, 0)], id="one rater"),
        pytest.param([(4, 0, 0), (2, 1, 0), (1, 2, NO_RATER)], id="one rater and a penalty"),
        pytest.param([*((4, item, 0) for item in range(500)), (2, 0, 1)], id="one rater but for one rating"),
        pytest.param([(4, 0, 0), (2, 0, 1)], id="one item"),
    ],
)
def test_there_is_no_interval_where_the_spread_cannot_be_known(rows):
    assert estimate(rows).interval() is None


def test_penalties_are_not_taken_for_disagreement_between_raters():
    rated = [(4, item, 0) for item in range(8)] + [(4, 0, 1)]
    errors = estimate([*rated, (1, 8, NO_RATER), (1, 9, NO_RATER)]).errors
    assert errors.by_rater.jackknife_variance() == pytest.approx(0)
    assert errors.variance() > 0


ROWS = st.lists(st.tuples(st.integers(1, 5), st.integers(0, 8), st.integers(0, 4)), min_size=1, max_size=40)


@given(ROWS, st.randoms(use_true_random=False))
def test_the_order_of_the_ratings_changes_nothing(rows, random):
    before, after = estimate(rows), estimate(random.sample(rows, len(rows)))
    assert before.value == after.value
    assert (before.errors is None) == (after.errors is None)
    if before.interval() and after.interval():
        assert before.interval().bounds == pytest.approx(after.interval().bounds)


@given(ROWS)
def test_a_system_does_not_differ_from_itself(rows):
    interval = (estimate(rows) - estimate(rows)).interval()
    assert interval is None or (interval.bounds, interval.p_value) == ((0, 0), 1)


def test_intervals_of_equation_1_hold_the_truth_in_a_short_simulation():
    assert min(measure_coverage(DESIGNS[1], runs=100, seed=1)) >= 88
