import pytest

from scoring.maths.planning import Precision, advise, least_gap, plan_panel, planned_gap, present_gap

SEEN = Precision(0.002, 0.0004, 0.0006, raters=20, items=900, clips=2400, ratings_per_clip=3, panels=2)


def test_planning_the_present_design_gives_the_present_gap():
    # t(0.975, 19) = 2.093 and t(0.8, 19) = 0.861, from tables.
    assert present_gap(SEEN) == pytest.approx((2.093 + 0.861) * 0.003**0.5, abs=1e-4)
    assert planned_gap(SEEN, 20, 3) == pytest.approx(present_gap(SEEN))


def test_the_plan_is_the_smallest_panel_that_reaches_the_gap():
    plan = plan_panel(SEEN, 0.12, 3)
    raters = plan.raters_per_panel * 2
    assert planned_gap(SEEN, raters, 3) <= 0.12 < planned_gap(SEEN, raters - 2, 3)
    assert plan.ratings == 7200
    assert plan.ratings_per_rater == -(-7200 // raters)


def test_a_gap_below_what_the_items_allow_needs_more_items_and_not_only_more_raters():
    gap = 0.8 * least_gap(SEEN)
    assert plan_panel(SEEN, gap, 10) is None
    advice = advise(SEEN, gap)
    assert advice.items == 3600
    assert [plan.ratings for plan in advice.plans] == [9600 * plan.ratings_per_clip for plan in advice.plans] != []


def test_a_tiny_gap_is_out_of_reach():
    assert advise(SEEN, 0.001) is None


def test_where_nobody_rates_half_the_gap_takes_four_times_the_items():
    measured = Precision(0, 0.25, 0, raters=0, items=1000)
    assert advise(measured, present_gap(measured) / 2).items == pytest.approx(4000, abs=1)
