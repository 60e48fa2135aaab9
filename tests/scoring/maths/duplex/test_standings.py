import numpy as np
import pytest

from benchmarks.duplex_coverage import DESIGNS, measure_coverage
from scoring.maths.duplex.languages import Scenario, score_language
from scoring.maths.duplex.standings import resample, score_resampled
from scoring.maths.duplex.tallies import Outcome, tally_items
from scoring.maths.equation2 import Field, Rules

ASK = Scenario("ask", "interruption", "ask", has_latencies=True)
DENY = Scenario("deny", "interruption", "deny", has_latencies=True)
PAUSE = Scenario("pause", "rejection", "pause", tests_waiting=True)
BEFORE = Scenario("before", "rejection", "third_party", tests_waiting=True)
AFTER = Scenario("after", "rejection", "third_party")
PASS, FAIL, SILENT = Outcome(True), Outcome(False), Outcome(left_out=True)


def score(outcomes, strict=False):
    totals = {scenario: tally_items([[each] for each in items]).sum(axis=0) for scenario, items in outcomes.items()}
    return score_language(totals, Rules(rounds=not strict), strict)


def test_label_shares_round_to_two_decimals_and_wait_rates_to_three():
    figures = score({ASK: [PASS, PASS, FAIL], PAUSE: [PASS, PASS, FAIL]})
    assert (figures.interruption, figures.rejection) == (67.0, 66.7)


def test_the_halves_of_third_party_count_as_one_scenario():
    assert score({PAUSE: [PASS], BEFORE: [PASS], AFTER: [FAIL]}).rejection == 75.0


def test_silence_raises_the_official_wait_rate_but_fails_the_strict_one():
    outcomes = {PAUSE: [PASS, SILENT, SILENT]}
    assert score(outcomes).rejection == 100
    assert score(outcomes, strict=True).rejection == pytest.approx(100 / 3)


def test_a_system_that_never_speaks_has_not_waited():
    assert score({PAUSE: [SILENT], AFTER: [PASS]}).rejection == 50


def test_latency_is_a_mean_over_intervals_and_not_over_items():
    items = [Outcome(True, stop_intervals=((0, 1), (2, 3), (4, 5))), Outcome(True, stop_intervals=((0, 5),))]
    assert score({ASK: items}).stop_latency == 2


def test_a_scenario_without_a_delay_is_left_out_rather_than_counted_as_zero():
    figures = score({ASK: [Outcome(True, first_response_delay=2.0)], DENY: [PASS]})
    assert (figures.first_response_delay, figures.delay) == (2, 2)


def test_all_teams_get_the_same_draws_and_the_seed_fixes_them():
    items = {"en": {ASK: tally_items([[each, each] for each in [PASS] * 6 + [FAIL] * 4])}}
    draws = resample(items)["en"][ASK]
    assert np.array_equal(draws[:, 0], draws[:, 1])
    assert np.array_equal(draws, resample(items)["en"][ASK])
    assert not np.array_equal(draws, resample(items, seed=1)["en"][ASK])


def test_the_bootstrap_error_of_a_small_scenario_is_the_textbook_one():
    items = {"en": {ASK: tally_items([[each] for each in [PASS, PASS, FAIL, FAIL]])}}
    draws = score_resampled(resample(items, resamples=4000), Field(np.array([True]), None), Rules())
    assert draws.overall.interruption.std() == pytest.approx(100 * np.std([1, 1, 0, 0], ddof=1) / 2, rel=0.04)


def test_the_bootstraps_draws_are_the_same_in_every_version_of_numpy():
    """Every published release of Track II rests on them."""
    items = np.array([1.0, 10, 100, 1000]).reshape(4, 1, 1)
    assert resample({"en": {ASK: items}}, resamples=4)["en"][ASK].ravel().tolist() == [210, 21, 12, 2010]


def test_intervals_of_equation_2_hold_the_truth_in_a_short_simulation():
    assert min(measure_coverage(DESIGNS[2], runs=20, seed=1)) >= 88
