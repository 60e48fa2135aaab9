import csv
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from scoring.maths.calibration import AuditRow, calibrate
from scoring.maths.calibration.correction import Regression, Replies
from scoring.maths.intervals import mean_interval

NOBODY = np.nan


def replies(judge, people):
    return Replies(list(map(str, range(len(judge)))), np.array(judge, dtype=float), np.array(people, dtype=float))


def simulate(rng, items=120, clips=30, systems=4, favour=0.8, choose=None):
    """People's true mean is 3 for every system."""
    simulated = {}
    for system in range(systems):
        quality = rng.normal(3, 0.6, items)
        judge = quality + favour * (system == 0) + rng.normal(0, 0.5, items)
        rated = np.isin(np.arange(items), choose(judge)[:clips] if choose else rng.permutation(items)[:clips])
        simulated[str(system)] = replies(judge, np.where(rated, quality + rng.normal(0, 0.4, items), NOBODY))
    return Regression(simulated)


def test_the_estimate_and_its_interval_follow_from_least_squares_within_systems():
    regression = simulate(np.random.default_rng(1), systems=3)
    samples = [(own.judge[own.rated], own.people[own.rated]) for own in regression.systems.values()]
    design = np.column_stack([np.concatenate([judge for judge, _ in samples]), np.eye(3).repeat(30, axis=0)])
    slope, *levels = np.linalg.lstsq(design, np.concatenate([people for _, people in samples]), rcond=None)[0]
    for score, level, (judge, people) in zip(regression.scores((1, 5)), levels, samples, strict=True):
        everything = regression.systems[score.system].judge
        assert score.estimate == pytest.approx(level + slope * everything.mean(), abs=1e-9)
        error = np.hypot(stats.sem(people - slope * judge), slope * stats.sem(everything))
        assert score.high - score.estimate == pytest.approx(stats.t.ppf(0.975, 29) * error, rel=0.02)


def test_intervals_hold_the_truth_under_a_judge_that_favours_one_team_and_few_samples_are_doubted():
    rng = np.random.default_rng(2)
    runs = [simulate(rng).scores((1, 5)) for _ in range(250)]
    assert 0.93 <= np.mean([score.low <= 3 <= score.high for run in runs for score in run]) <= 0.97
    assert np.mean([run[0].estimate for run in runs]) == pytest.approx(3, abs=0.02)
    assert np.mean([any(score.atypical for score in run) for run in runs]) <= 0.02


@pytest.mark.parametrize("choose", [np.argsort, lambda judge: np.argsort(-abs(judge - judge.mean()))])
def test_a_sample_of_the_judges_lowest_or_most_extreme_scores_is_not_taken_for_random(choose):
    assert simulate(np.random.default_rng(3), choose=choose).atypical == {"0", "1", "2", "3"}


def test_a_system_with_no_rated_clip_has_no_estimate_and_one_with_a_single_clip_no_interval():
    systems = {"A": replies([1, 2, 3], [NOBODY] * 3), "B": replies([1, 2, 3], [4, NOBODY, NOBODY])}
    unrated, single = Regression(systems).scores((1, 5))
    assert (unrated.estimate, unrated.judge_mean, single.estimate, single.low) == (None, 2, 4, None)


def test_a_few_clips_that_all_agree_do_not_give_certainty():
    systems = {"A": replies([5] * 20, [5] * 6 + [NOBODY] * 14), "B": replies([3] * 20, [2, 4] * 3 + [NOBODY] * 14)}
    agreed = Regression(systems).scores((1, 5))[0]
    assert agreed.low < 4.5 and agreed.estimate == agreed.high == 5


@settings(max_examples=30, deadline=None)
@given(st.integers(0, 10**6), st.integers(5, 40), st.booleans())
def test_stand_ins_have_the_corrected_mean_and_interval_and_widening_moves_no_stratum(seed, clips, constant):
    systems = simulate(np.random.default_rng(seed), items=40, clips=clips).systems
    if constant:
        systems["0"] = replies([3] * 40, np.where(systems["0"].rated, 4, NOBODY))
    regression, own, strata = Regression(systems), systems["0"], np.arange(40) % 3
    score = regression.scores((-np.inf, np.inf))[0]
    plain = mean_interval(regression.stand_ins("0", strata * 0), own.items)
    assert plain.estimate == pytest.approx(score.estimate)
    assert plain.margin == pytest.approx(score.high - score.estimate, rel=0.3)
    predictions = regression.predictions("0")
    weighted = predictions + np.nan_to_num(own.people - predictions) * 40 / clips
    assert np.bincount(strata, regression.stand_ins("0", strata)) == pytest.approx(np.bincount(strata, weighted))


def test_labels_are_corrected_as_the_share_of_the_wanted_one():
    rows = [AuditRow("gpt", "A", str(item), "en", "d", "yes", "judge", wanted="yes") for item in range(8)]
    rows += [AuditRow("ann", "A", str(item), "en", "d", "yes" if item else "no", "human") for item in range(4)]
    (score,) = calibrate(rows)[0].corrected
    assert (score.judge_mean, score.estimate, score.high) == (1, 0.75, 1)


def test_on_hanna_30_of_96_items_correct_judges_that_miss_the_peoples_mean(reference_data):
    judged, rated = defaultdict(lambda: defaultdict(dict)), defaultdict(list)
    with (reference_data / "ratings/hanna.csv").open() as file:
        for row in (row for row in csv.DictReader(file) if row["dimension"] == "empathy"):
            if row["kind"] == "judge":
                judged[row["rater"]][row["system"]][row["item"]] = float(row["score"])
            else:
                rated[row["system"], row["item"]].append(float(row["score"]))
    rng, held, narrowed, items = np.random.default_rng(4), [], [], sorted({item for _, item in rated})
    for systems in list(judged.values()) * 10:
        people = {system: np.array([np.mean(rated[system, item]) for item in own]) for system, own in systems.items()}
        sample = rng.choice(items, 30, replace=False)
        sampled = {
            system: replies(list(own.values()), np.where(np.isin(list(own), sample), people[system], NOBODY))
            for system, own in systems.items()
        }
        for score in Regression(sampled).scores((1, 5)):
            held.append(score.low <= people[score.system].mean() <= score.high)
            narrowed.append(score.narrowed)
    assert np.mean(held) >= 0.94 and 0 < np.mean(narrowed) < 0.04
