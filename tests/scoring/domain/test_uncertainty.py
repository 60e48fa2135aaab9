from itertools import combinations
from random import Random

import pytest

from scoring.aggregators.base import aggregate
from scoring.aggregators.ranks import settle_differences
from scoring.aggregators.results import Difference, Results, Standing
from scoring.domain.uncertainty import columns_near_ceiling, describe_ranking, find_ties
from tests.fixtures.snapshots import TRACK1, noisy_snapshot, track1_snapshot


def ranking(teams, tied):
    standings = [Standing(team, "ranked", rank=rank) for rank, team in enumerate(teams, 1)]
    pairs = [Difference(a, b, 1, p_value=0.5 if a + b in tied else 0) for a, b in combinations(teams, 2)]
    return Results([], [], standings, settle_differences(standings, pairs))


@pytest.mark.parametrize(
    ("tied", "expected"),
    [([], []), (["AB", "BC", "AC"], ["ABC"]), (["AB", "BC"], ["AB", "BC"]), (["AB", "CD"], ["AB", "CD"]), (["AC"], [])],
)
def test_a_tie_is_a_run_of_neighbours_with_no_clear_difference_among_them(tied, expected):
    assert ["".join(each.team for each in tie) for tie in find_ties(ranking("ABCD", tied))] == expected


def test_equal_teams_are_called_a_tie_and_a_far_better_one_clearly_first():
    results = aggregate(TRACK1, noisy_snapshot({"A": 4, "B": 2, "C": 2}, Random(3)))
    second, third = (each.team for each in results.standings[1:])
    assert [each.rank_range for each in results.standings] == [(1, 1), (2, 3), (2, 3)]
    assert [str(sentence) for sentence in describe_ranking(results)] == [
        "A is clearly first.",
        f"{second} and {third} (ranks 2 to 3) are a statistical tie: chance could explain their order.",
    ]


def test_untested_pairs_are_not_called_a_tie():
    (sentence,) = describe_ranking(aggregate(TRACK1, track1_snapshot({"A": 5, "B": 1}, raters=1)))
    assert "too early" in str(sentence)


def test_a_late_entry_moves_no_rank_range():
    standings = [Standing("A", "ranked", rank=1), Standing("B", "ranked", rank=2), Standing("Late", "late")]
    pairs = [Difference("A", "B", 1, p_value=0.04), *(Difference(team, "Late", 1, p_value=0.3) for team in "AB")]
    assert [pair.clear for pair in settle_differences(standings, pairs)] == [True, False, False]
    assert [standing.rank_range for standing in standings] == [(1, 1), (2, 2), None]


def test_only_columns_where_a_team_is_near_the_top_get_the_ceiling_warning():
    snapshot = track1_snapshot({"A": 3})
    for verdict in snapshot.verdicts:
        verdict.scores = {key: 5 if key.startswith("task2") else 3 for key in verdict.scores}
    assert [column.key for column in columns_near_ceiling(aggregate(TRACK1, snapshot), "overall")] == ["T2"]
