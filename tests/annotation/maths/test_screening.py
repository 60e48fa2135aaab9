from dataclasses import replace
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotation.domain.tables.reader import read_ratings
from annotation.maths.groups import number_groups
from annotation.maths.peers import Scores, distances_between
from annotation.maths.screening import Flag, screen_raters
from annotation.maths.simulation import TEAM_SD, Habit, simulate_panel
from benchmarks.screening import PANEL, flag_rates

FIVE = range(1, 6)


def honest_panel(size=10, **options):
    return simulate_panel([Habit.HONEST] * size, np.random.default_rng(5), centre=3.0, **options)


def test_careless_raters_are_flagged_and_honest_ones_are_not_on_closely_matched_teams():
    for habit, rate in flag_rates(PANEL, centre=4.2, team_sd=TEAM_SD, runs=30, seed=1).items():
        assert rate >= 0.9 if habit.is_careless else rate <= 0.05, habit


def test_few_real_listeners_are_flagged(reference_data):
    rows = read_ratings(reference_data / "ratings" / "vcc2020.csv").rows
    Random(1).shuffle(rows)  # The file is sorted by system, and does not say in which order anyone listened.
    flags = []
    for language in ("en", "ja"):
        own = [(row.rater, row.system + row.item, row.system, row.score) for row in rows if row.language == language]
        *labels, values = zip(*own, strict=True)
        scores = Scores(*map(number_groups, labels), np.array(values), len(set(labels[0])))
        flags += screen_raters(scores, FIVE).flags
    print(f"Flagged: {sum(map(bool, flags))} of {len(flags)}")
    assert len(flags) == 594
    assert sum(map(bool, flags)) <= 0.05 * len(flags)


def test_each_habit_gets_its_own_reason():
    habits = [Habit.RANDOM, Habit.CONSTANT, Habit.REVERSED, Habit.STRICT, Habit.LENIENT] + [Habit.HONEST] * 7
    found = screen_raters(simulate_panel(habits, np.random.default_rng(2), centre=3.2, team_sd=0.9), FIVE)
    assert found.flags == [Flag.ERRATIC, Flag.CONSTANT, Flag.REVERSED] + [None] * 9
    assert found.figures[3].bias < -0.5 < 0.5 < found.figures[4].bias


def test_a_rater_who_turns_lenient_halfway_is_flagged_as_drifting():
    scores = honest_panel()
    later = (scores.raters == 0) & (np.arange(len(scores.values)) > len(scores.values) / 2)
    found = screen_raters(replace(scores, values=np.minimum(scores.values + later, 5)), FIVE)
    assert found.flags == [Flag.DRIFTING] + [None] * 9
    assert found.figures[0].drift == pytest.approx(1, abs=0.3)


def test_drawing_only_the_best_team_is_not_leniency():
    raters, clips = np.array([0, 1, 2, 1, 2, 0, 1, 2, 1, 2]), np.array([0, 0, 0, 1, 1, 2, 2, 2, 3, 3])
    scores = Scores(raters, clips, teams=clips % 2, values=np.where(clips % 2, 2.0, 5.0), rater_count=3)
    assert [rater.bias for rater in screen_raters(scores, FIVE).figures] == pytest.approx([0, 0, 0], abs=1e-3)


def test_of_two_raters_who_disagree_neither_is_blamed():
    scores = simulate_panel([Habit.HONEST, Habit.REVERSED], np.random.default_rng(1), per_clip=2, centre=3, team_sd=1)
    assert screen_raters(scores, FIVE).flags == [None, None]


def test_a_panel_in_which_everyone_gives_the_top_score_is_not_flagged():
    scores = honest_panel()
    assert screen_raters(replace(scores, values=np.full(len(scores.values), 5.0)), FIVE).flags == [None] * 10


def test_an_excluded_rater_is_nobodys_peer():
    scores, counted = honest_panel(), np.arange(10) > 0
    altered = replace(scores, values=np.where(scores.raters == 0, 6 - scores.values, scores.values))
    before, after = (screen_raters(each, FIVE, counted).figures[1] for each in (scores, altered))
    assert after.correlation == pytest.approx(before.correlation, abs=0.01)


def test_distances_ignore_strictness_and_need_five_clips_in_common():
    given = [[1, 2, 3, 2, 1], [3, 4, 5, 4, 3], [2, 1, 4, 1, 1], [3]]
    raters, clips = np.array([(rater, clip) for rater, own in enumerate(given) for clip in range(len(own))]).T
    distances, in_common = distances_between(Scores(raters, clips, clips * 0, np.concatenate(given) * 1.0, 4))
    assert in_common[0].tolist() == [0, 5, 5, 1]
    assert distances[0] == pytest.approx([np.nan, 0, 1, np.nan], nan_ok=True)


@pytest.mark.filterwarnings("error")
@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.dictionaries(st.tuples(st.integers(0, 5), st.integers(0, 9)), st.integers(1, 5), max_size=19))
def test_a_handful_of_ratings_flags_nobody(ratings):
    raters, clips = np.array(list(ratings), dtype=np.intp).reshape(-1, 2).T
    found = screen_raters(Scores(raters, clips, clips % 3, np.array(list(ratings.values()), dtype=float), 6), FIVE)
    assert not any(found.flags)
    assert sum(rater.ratings for rater in found.figures) == len(ratings)
