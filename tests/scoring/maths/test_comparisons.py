import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from annotation.maths.mushra import screen_listeners
from benchmarks.comparison_coverage import Design, measure_coverage
from scoring.maths.comparisons.mushra import Grade, compare_grades
from scoring.maths.comparisons.pairs import Choice, compare_pairs
from scoring.maths.comparisons.planning import least_share, plan_pairs, recommend
from scoring.maths.intervals import mean_interval


def random_choices(seed, systems="ABCD", count=240, values=(-1, 0, 1)):
    rng = np.random.default_rng(seed)
    return [
        Choice(rng.integers(6), rng.integers(9), *map(str, rng.permutation(list(systems))[:2]), rng.choice(values))
        for _ in range(count)
    ]


def everyone(first, second, value, raters=8, items=8):
    return [Choice(rater, item, first, second, value) for rater in range(raters) for item in range(items)]


def test_strengths_and_their_intervals_follow_the_formulas_written_out():
    choices = random_choices(1)
    found = compare_pairs(choices)
    strengths = np.array([each.strength for each in sorted(found.systems, key=lambda each: each.system)])
    x = np.array([[(name == c.first) - (name == c.second) for name in "ABCD"] for c in choices])
    p = 1 / (1 + np.exp(-x @ strengths))
    u = x * (np.array([(1 - c.value) / 2 for c in choices]) - p)[:, None]
    inverse = np.linalg.pinv(x.T @ (x * (p * (1 - p))[:, None]), rcond=1e-10)

    def variance(contrast, key):
        sums = np.array([u[[key(c) == group for c in choices]].sum(axis=0) for group in set(map(key, choices))])
        return len(sums) / (len(sums) - 1) * contrast @ inverse @ sums.T @ sums @ inverse @ contrast

    def margin(first, second=None):
        contrast = np.array([(name == first) - (name == second) for name in "ABCD"])
        rater, item = variance(contrast, lambda c: c.rater), variance(contrast, lambda c: c.item)
        cell = variance(contrast, lambda c: (c.rater, c.item))
        return stats.t.ppf(0.975, 5) * math.sqrt(max(rater + item - cell, rater, item))

    assert [*u.sum(axis=0), strengths.sum()] == pytest.approx([0] * 5, abs=1e-8)
    assert [s.high - s.strength for s in found.systems] == pytest.approx([margin(s.system) for s in found.systems])
    assert [d.high - d.value for d in found.contrasts] == pytest.approx(
        [margin(d.first, d.second) for d in found.contrasts]
    )


def test_a_cmos_has_its_sign_put_right_for_the_order():
    choices = random_choices(2, "AB", values=range(-3, 4))
    (pair,) = compare_pairs(choices, "cmos").pairs
    leads = [c.value if c.second == pair.first else -c.value for c in choices]
    expected = mean_interval(leads, [c.item for c in choices], [c.rater for c in choices])
    assert (pair.value, pair.low, pair.high) == pytest.approx((expected.estimate, *expected.bounds))


def test_cmos_strengths_are_the_least_squares_fit_and_two_of_them_differ_by_their_cmos():
    choices = random_choices(6, values=range(-3, 4))
    x = np.array([[(name == c.second) - (name == c.first) for name in "ABCD"] for c in choices])
    fitted = dict(zip("ABCD", np.linalg.pinv(x, rcond=1e-10) @ [c.value for c in choices], strict=True))
    assert {each.system: each.strength for each in compare_pairs(choices, "cmos").systems} == pytest.approx(fitted)
    two = compare_pairs([c for c in choices if {c.first, c.second} == {"A", "B"}], "cmos")
    (pair,), (contrast,) = two.pairs, two.contrasts
    assert (contrast.value, contrast.p_value) == pytest.approx((pair.value, pair.p_value))


def test_a_cmos_ranks_by_how_much_and_needs_no_defeat():
    narrow_wins = everyone("A", "B", -1) + everyone("A", "B", 3, items=4)
    found = compare_pairs(narrow_wins + everyone("A", "C", 2), "cmos")
    assert [(each.system, each.rank) for each in found.systems] == [("C", 1), ("B", 2), ("A", 3)]
    assert compare_pairs(narrow_wins + everyone("C", "D", 2), "cmos").unbeaten == ["A", "B"]


@settings(max_examples=15, deadline=None)
@given(st.integers(0, 10**6), st.integers(1, 60))
def test_neither_names_nor_the_way_round_of_a_row_change_a_system_s_figures(seed, count):
    choices, names = random_choices(seed, count=count), dict(zip("ABCD", "zyxw", strict=True))
    turned = [Choice(c.rater, c.item, names[c.second], names[c.first], -c.value) for c in choices]
    ours, theirs = compare_pairs(choices), compare_pairs(turned)
    others = {each.system: each for each in theirs.systems}
    for each in ours.systems:
        other = others[names[each.system]]
        assert (each.strength, each.low) == pytest.approx((other.strength, other.low), abs=1e-7)
        assert (each.rank, each.rank_range) == (other.rank, other.rank_range)
    assert ours.agreement.alpha == pytest.approx(theirs.agreement.alpha)
    assert ours.order.first_wins == pytest.approx(1 - theirs.order.first_wins)


@pytest.mark.parametrize(
    ("choices", "unbeaten"),
    [
        (everyone("A", "B", -1) + everyone("B", "C", 0), ["A"]),
        (everyone("A", "B", 0) + everyone("B", "C", -1), ["A", "B"]),
        (everyone("A", "B", 0) + everyone("C", "D", 0) + everyone("D", "E", 0), ["A", "B"]),
    ],
)
def test_strengths_do_not_exist_where_a_group_never_loses(choices, unbeaten):
    found = compare_pairs(choices)
    assert found.unbeaten == unbeaten
    assert {(each.strength, each.rank) for each in found.systems} == {(None, None)}
    assert all(pair.low <= pair.value <= pair.high for pair in found.pairs)


def test_lopsided_answers_still_converge():
    choices = [c for a, b in zip("ABCD", "BCDE", strict=True) for c in [*everyone(a, b, -1), Choice(0, 0, a, b, 1)]]
    strengths = [each.strength for each in compare_pairs(choices).systems]
    assert -np.diff(strengths) == pytest.approx([math.log(64)] * 4)


@pytest.mark.parametrize(("raters", "clear"), [(2, False), (5, False), (8, True)])
def test_unanimous_answers_are_worth_no_more_than_their_raters(raters, clear):
    (pair,) = compare_pairs(everyone("A", "B", -1, raters, items=50)).pairs
    assert pair.low == pytest.approx(stats.binomtest(raters, raters).proportion_ci().low)
    assert pair.clear is clear


def test_one_rater_gives_no_interval_and_no_rank_range():
    found = compare_pairs([Choice(0, c.item, c.first, c.second, c.value) for c in random_choices(3)])
    assert {(each.low, each.rank_range) for each in found.systems} == {(None, None)}


def test_a_better_system_that_usually_came_first_is_no_order_bias():
    rng = np.random.default_rng(4)
    rows = [(n % 12, n % 35, n % 11 > 0, rng.random() < 0.8) for n in range(900)]
    fair = [Choice(r, i, *("AB" if usual else "BA"), -1 if won == usual else 1) for r, i, usual, won in rows]
    biased = [Choice(c.rater, c.item, c.first, c.second, -1 if rng.random() < 0.5 else c.value) for c in fair]
    order = compare_pairs(fair).order
    assert (order.first_wins > 0.7, order.clear, order.low < 0.5 < order.high) == (True, False, True)
    assert compare_pairs(biased).order.clear
    assert compare_pairs([c for c in fair if c.first == "A"]).order.balanced is None


def test_agreement_is_between_raters_whichever_order_they_had():
    choices = [
        Choice(0, 0, "A", "B", 1),
        Choice(1, 0, "B", "A", -1),
        Choice(0, 1, "A", "B", 1),
        Choice(0, 1, "B", "A", 1),
    ]
    agreement = compare_pairs(choices).agreement
    assert (agreement.shared, agreement.exact, agreement.alpha) == (1, 1, 1)


def test_mushra_compares_within_trials_and_ranks_no_control():
    rng = np.random.default_rng(5)
    levels = {"Reference": 58, "Better": 4, "Worse": 0}
    grades = [
        Grade(rater, item, system, 5 * rater + level + rng.normal())
        for rater in range(8)
        for item in range(6)
        for system, level in levels.items()
    ]
    found = compare_grades(grades, ["Reference"])
    reference, better, worse = found.systems
    assert (reference.rank, better.rank_range, worse.rank_range) == (None, (1, 1), (2, 2))
    assert better.low < worse.mean  # The raters' levels widen each mean's interval, but not their difference's.


@pytest.mark.parametrize(("misses", "fails"), [(3, False), (4, True)])
def test_screening_takes_more_than_15_percent_below_90(misses, fails):
    scores = [("Ann", 89)] * misses + [("Ann", 90)] * (20 - misses)
    assert screen_listeners(scores) == ({"Ann": (misses, 20)} if fails else {})


def test_plans_keep_to_one_sitting_and_the_recommended_one_is_the_least_that_suffices():
    plans = plan_pairs(teams=3, items=300, languages=2, trial_seconds=40)
    assert all(plan.hours <= 0.75 * 2 * plan.raters and plan.ratings_per_trial <= plan.raters for plan in plans)
    assert all(plan.answers == 3 * plan.items * plan.ratings_per_trial for plan in plans)
    chosen = recommend(plans)
    assert chosen.least_share <= 0.6 < plans[plans.index(chosen) - 1].least_share
    assert least_share(1000, 12, 100, 1) > 0.68  # No panel makes up for few items.


def test_intervals_hold_the_truth_in_simulated_studies():
    assert min(measure_coverage(Design(3, 10, 30, 300), runs=60, seed=1)) >= 88
