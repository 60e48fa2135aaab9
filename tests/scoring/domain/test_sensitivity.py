from dataclasses import replace
from random import Random

import pytest

from scoring.aggregators.base import aggregate
from scoring.aggregators.results import FINAL
from scoring.domain.result_formats import results_json
from scoring.domain.sensitivity import assess_sensitivity, reweigh
from tests.fixtures.snapshots import TRACK1, noisy_snapshot, set_faults, track1_snapshot


def assess(snapshot):
    return assess_sensitivity(TRACK1, snapshot, aggregate(TRACK1, snapshot))


def test_leaving_out_a_rater_equals_scoring_again_without_them():
    snapshot = noisy_snapshot({"A": 3, "B": 3}, Random(2), count=6, raters=3)
    set_faults(snapshot, "A", "zh/task3/0", "no_audio")
    found = assess(snapshot).without_rater
    assert len(found) == 6
    for rater, ranking in found.items():
        again = aggregate(TRACK1, replace(snapshot, ratings=[r for r in snapshot.ratings if r.rater != rater]))
        assert ranking.finals == pytest.approx({each.team: each.figure(FINAL).value for each in again.standings})


def test_a_lead_owed_to_a_lenient_rater_goes_when_bias_is_removed():
    snapshot = track1_snapshot({"A": 3, "B": 3}, count=4)
    for rating in snapshot.ratings:
        rating.score += rating.rater == "zh1"
    snapshot.ratings = [r for r in snapshot.ratings if (r.team, r.rater) != ("B", "zh1") or r.item.endswith("0")]
    found = assess(snapshot)
    assert found.official.finals["A"] > found.official.finals["B"] + 0.05
    assert found.unbiased.finals["A"] == pytest.approx(found.unbiased.finals["B"], abs=1e-5)


def test_a_lead_from_one_component_in_one_language_shows_under_other_weights_and_languages():
    snapshot = track1_snapshot({"A": 3, "B": 3})
    for verdict in snapshot.verdicts:
        if verdict.team == "A" and verdict.item.startswith("zh/task3"):
            verdict.scores = {"task3_d1": 5}
        if verdict.team == "B" and verdict.item == "en/task1/0":
            verdict.scores["task1_d1"] = 5
    results = aggregate(TRACK1, snapshot)
    before = results_json(results)

    found = assess_sensitivity(TRACK1, snapshot, results)

    assert found.official.ranks == found.by_language["zh"].ranks == found.dropped["T2"].ranks == {"A": 1, "B": 2}
    assert found.dropped["D1"].ranks == found.by_language["en"].ranks == {"A": 2, "B": 1}
    assert found.doubled["D1"].finals["A"] == pytest.approx((0.9 * 3 + 0.2 * 4) / 1.1)
    assert reweigh(results, {"D1": 7}).finals == {"A": 4, "B": 3}
    assert results_json(results) == before


def test_a_rater_on_whom_a_score_rests_alone_cannot_be_left_out():
    assert assess(track1_snapshot({"A": 5, "B": 3}, raters=1)).without_rater == {}


def test_one_team_is_no_ranking():
    assert assess(track1_snapshot({"A": 5})) is None
