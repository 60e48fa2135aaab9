from collections import defaultdict
from dataclasses import replace
from random import Random
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.aggregators.base import aggregate
from scoring.aggregators.results import FINAL, Outstanding
from scoring.aggregators.snapshot import Rating, Snapshot, Verdict
from scoring.domain.result_formats import leaderboard_json, results_json
from tests.fixtures.snapshots import TRACK1, archived, noisy_snapshot, set_faults, track1_snapshot

WEIGHTS = {f"task{task}_d{d}": 0.2 / 3 for task in (1, 2) for d in (1, 2, 3)}
WEIGHTS |= {"task3_d1": 0.1, "task3_d2": 0.25, "task3_d3": 0.25}


def standing(snapshot, team="A"):
    return aggregate(TRACK1, snapshot).standing(team)


def final_by_hand(snapshot, team):
    clips = defaultdict(lambda: defaultdict(list))
    scores = [(r.team, r.item, r.dimension, r.score) for r in snapshot.ratings]
    scores += [(v.team, v.item, key, score) for v in snapshot.verdicts for key, score in v.scores.items()]
    for owner, item, dimension, score in scores:
        if owner == team:
            clips[item[:2], dimension][item].append(score)
    return sum(WEIGHTS[key] * fmean(map(fmean, own.values())) for (_, key), own in clips.items()) / 2


@settings(max_examples=15)
@given(st.integers())
def test_the_final_is_equation_1_on_means_of_clip_means(seed):
    snapshot = noisy_snapshot({"A": 4, "B": 2}, Random(seed), count=5)
    for each in aggregate(TRACK1, snapshot).standings:
        final = each.figure(FINAL)
        assert final.value == pytest.approx(final_by_hand(snapshot, each.team))
        assert final.low <= final.value <= final.high
        assert abs(each.final - final.value) <= 0.005 + 1e-12


def test_the_languages_count_equally_however_many_items_each_has():
    snapshot = track1_snapshot({"A": 5}, count=3)
    snapshot.responses = [each for each in snapshot.responses if each.item.startswith("zh") or each.item.endswith("0")]
    for response in snapshot.responses:
        response.faults = ("missing",) if response.item.startswith("en") else ()
    assert standing(snapshot).final == 3.0


def test_a_final_of_exactly_a_half_rounds_up():
    snapshot = track1_snapshot({"A": 3})
    snapshot.verdicts.append(Verdict("A", "zh/task3/0", {"task3_d1": 4}))
    assert (standing(snapshot).figure(FINAL).value, standing(snapshot).final) == (3.025, 3.03)


def test_ranks_follow_unrounded_finals_and_equal_finals_share_one():
    snapshot = track1_snapshot({"A": 3, "B": 3, "C": 3, "D": 1}, count=20)
    snapshot.verdicts.append(Verdict("C", "zh/task3/0", {"task3_d1": 4}))
    rows = [(each.team, each.final, each.rank) for each in aggregate(TRACK1, snapshot).standings]
    assert rows == [("C", 3.0, 1), ("A", 3.0, 2), ("B", 3.0, 2), ("D", 1.0, 4)]


@pytest.mark.parametrize(
    ("fault", "expected"),
    [("wrong_language", [1, 1, 1]), ("missing", [1, 1, 1]), ("no_text", [1, 5, 5]), ("no_audio", [5, 1, 1])],
)
def test_a_fault_scores_1_on_the_dimensions_it_touches_whatever_was_rated_or_judged(fault, expected):
    snapshot = track1_snapshot({"A": 5})
    set_faults(snapshot, "A", "zh/task3/0", fault)
    results = aggregate(TRACK1, snapshot)
    assert [each.value for each in results.items if each.item == "zh/task3/0"] == expected
    figures = [results.standing("A").figure(key, "zh") for key in ("D1", "D2", "D3")]
    assert [(f.value, f.count, f.penalised) for f in figures] == [((v + 5) / 2, 2, v == 1) for v in expected]
    assert results.standing("A").penalties == {fault: 1}
    assert results.complete


def test_an_unscored_item_is_left_out_and_makes_the_final_provisional():
    snapshot = track1_snapshot({"A": 5})
    snapshot.verdicts = [verdict for verdict in snapshot.verdicts if verdict.item != "en/task3/1"]
    snapshot.verdicts.append(Verdict("A", "en/task3/1", {}, status="unscored"))
    result = standing(snapshot)
    assert (result.final, result.provisional) == (5.0, True)
    assert result.outstanding == [Outstanding("en", "task3_d1", "judge", 1)]


def test_the_final_is_withheld_while_a_component_has_no_scores_in_a_language():
    snapshot = track1_snapshot({"A": 5})
    snapshot.ratings = [rating for rating in snapshot.ratings if rating.item.startswith("zh")]
    (row,) = leaderboard_json(aggregate(TRACK1, snapshot))["leaderboard"]
    assert (row["final"], row["rank"], row["figures"]["zh"]["final"]["value"]) == (None, None, 5)
    assert row["withheld"] == "These components have no scores yet: D2 (en), D3 (en)."


def test_penalties_alone_make_no_final_and_no_rank_before_rating_has_begun():
    snapshot = replace(track1_snapshot({"A": 5, "Absent": 5}), ratings=[])
    for language in TRACK1.languages:
        set_faults(snapshot, "A", f"{language}/task3/0", "no_audio")
        for number in (0, 1):
            set_faults(snapshot, "Absent", f"{language}/task3/{number}", "no_audio")
    assert (standing(snapshot).final, standing(snapshot).rank, standing(snapshot).figure("D2").value) == (None,) * 3
    assert standing(snapshot, "Absent").final == 3


def test_only_real_standing_official_ratings_and_the_official_judges_own_dimensions_count():
    snapshot = track1_snapshot({"A": 5})
    low = Rating("A", "zh/task3/0", "task3_d2", 1, "stranger")
    snapshot.ratings += [replace(low, kind=kind) for kind in ("gold", "trap", "practice", "repeat")]
    snapshot.ratings += [replace(low, purpose="audit"), replace(low, excluded="superseded")]
    snapshot.ratings.append(replace(low, dimension="task3_d1"))
    snapshot.verdicts.append(Verdict("A", "zh/task3/0", {"task3_d1": 1}, official=False))
    snapshot.verdicts.append(Verdict("A", "zh/task3/0", {"task3_d2": 1, "task3_d3": 1}))
    assert standing(snapshot).figure(FINAL).value == 5


def test_late_teams_have_a_final_and_no_rank_and_eliminated_ones_hold_nothing_up():
    statuses = {"Late": "late", "Base": "baseline", "Out": "eliminated"}
    snapshot = track1_snapshot({"Late": 5, "Out": 5, "A": 3, "Base": 1}, statuses=statuses)
    snapshot.verdicts = [each for each in snapshot.verdicts if (each.team, each.item) != ("Out", "zh/task1/0")]
    results = aggregate(TRACK1, snapshot)
    rows = [(each.team, each.final, each.rank) for each in results.standings]
    assert rows == [("Late", 5, None), ("A", 3, 1), ("Base", 1, 2), ("Out", None, None)]
    assert [results.standing("Out").figure(key).value for key in ("T1", "D2")] == [5, None]
    assert results.complete


def test_a_test_set_in_one_language_is_scored_in_it_with_a_warning():
    snapshot = track1_snapshot({"A": 3})
    snapshot.items = [item for item in snapshot.items if item.language == "zh"]
    snapshot.responses = [response for response in snapshot.responses if response.item.startswith("zh")]
    snapshot.left_out = {"zh/task3/9": {}}
    results = aggregate(TRACK1, snapshot)
    assert (results.languages, results.standing("A").final) == (["zh"], 3)
    assert [(str(note.message), note.warning) for note in results.notes] == [
        ("The test set has no items in: en. The scores leave these languages out.", True),
        ("Items left out for every team: 1 (zh/task3/9).", False),
    ]


def test_an_empty_challenge_has_an_empty_leaderboard():
    assert leaderboard_json(aggregate(TRACK1, Snapshot())) == {"leaderboard": []}


def test_one_rater_gives_a_final_but_no_interval_and_no_rank_range():
    result = standing(track1_snapshot({"A": 5, "B": 1}, raters=1))
    assert (result.final, result.figure(FINAL).low, result.rank_range) == (5, None, None)
    assert result.figure("T1").low == 5


def test_results_survive_json_and_pseudonyms_bit_for_bit():
    snapshot = noisy_snapshot({"A": 4, "B": 3, "C": 3}, Random(1))
    copy = archived(snapshot)
    assert copy == snapshot
    for rating in copy.ratings:
        rating.rater = rating.rater[::-1]
    assert results_json(aggregate(TRACK1, copy)) == results_json(aggregate(TRACK1, snapshot))
