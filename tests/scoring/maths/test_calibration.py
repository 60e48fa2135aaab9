import json
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks.audit import FAVOUR, FAVOURED, Design, flagged_teams, simulate_audit
from scoring.domain.audit.explanations import explain
from scoring.maths.calibration import calibrate
from scoring.maths.calibration.clips import AuditRow, Clip, Pair
from scoring.maths.calibration.sample import Candidate, draw_stratified
from scoring.maths.calibration.teams import bias_by_team


def table(judge, people, **facts):
    """One clip for each of the judge's scores; `people` holds each rater's scores of them."""
    rows = [
        AuditRow(
            "gpt", "AB"[clip % 2], str(clip), "en", "d", score, "judge", **{name: facts[name][clip] for name in facts}
        )
        for clip, score in enumerate(judge)
    ]
    return rows + [
        replace(rows[clip], rater=f"r{rater}", score=score, kind="human")
        for rater, scores in enumerate(people)
        for clip, score in enumerate(scores)
    ]


def panel(truth, seed=1):
    rng = np.random.default_rng(seed)
    return [np.clip(np.round(truth + rng.normal(0, 0.6, len(truth))), 1, 5).tolist() for _ in range(3)]


TRUTH = np.repeat([1.0, 2, 3, 4, 5], 24)
NOISE = np.random.default_rng(2).normal(0, 1, len(TRUTH))


def test_a_team_favoured_by_0_8_is_found_with_40_clips_and_a_fair_judge_is_not_accused():
    rng = np.random.default_rng(1)
    assert [flagged_teams(simulate_audit(Design(), FAVOUR, rng)) for _ in range(5)] == [{FAVOURED}] * 5
    assert [flagged_teams(simulate_audit(Design(), 0, rng)) for _ in range(5)] == [set()] * 5


def test_each_team_is_set_against_the_mean_of_the_unflagged_others_with_their_variance_pooled():
    rng = np.random.default_rng(4)
    sizes, favours = (12, 30, 17, 25, 9, 14), (0, 0, 2, 0, 0, -1.5)
    excess = {
        str(n): rng.normal(favour, 0.4, size) for n, (size, favour) in enumerate(zip(sizes, favours, strict=True))
    }
    pairs = [Pair(Clip(team, "", "en"), 3 + value, {"r": 3}) for team, values in excess.items() for value in values]
    teams = {team.system: team for team in bias_by_team(pairs)}

    assert {name for name, team in teams.items() if team.flagged} == {"2", "5"}
    assert teams.pop("4").relative is None
    for name, team in teams.items():
        own, others = excess[name], [excess[other] for other in "013" if other != name]
        freedom = sum(len(each) - 1 for each in (own, *others))
        variance = sum(each.var() * len(each) for each in (own, *others)) / freedom
        error = np.sqrt(variance * (1 / len(own) + sum(1 / len(each) for each in others) / len(others) ** 2))
        gap = own.mean() - np.mean([each.mean() for each in others])
        assert (team.relative, team.high) == pytest.approx((gap, gap + stats.t.ppf(0.975, freedom) * error), abs=1e-12)


def test_a_narrow_range_is_not_mistaken_for_favouring_weak_teams():
    rows = simulate_audit(Design(team_spread=0.9, judge_range=0.4), 0, np.random.default_rng(3))
    (result,) = calibrate(rows)
    assert any(team.low > 0 for team in result.teams)
    assert result.flagged_teams == []


@pytest.mark.parametrize(
    ("judge", "people", "conclusion"),
    [
        (TRUTH[:29], panel(TRUTH[:29]), "too_few"),
        (TRUTH, panel(TRUTH), "as_good"),
        (TRUTH, panel(TRUTH)[:1], "follows"),
        (np.clip(TRUTH + 1.5 * NOISE, 1, 5), panel(TRUTH), "weaker"),
        (np.full(120, 5.0), panel(TRUTH), "unrelated"),
        (TRUTH, panel(np.full(120, 3.0), seed=5), "raters_disagree"),
    ],
)
def test_the_conclusion_follows_the_evidence(judge, people, conclusion):
    (result,) = calibrate(table(judge.tolist(), people))
    assert result.conclusion == conclusion


def test_a_constant_judge_passes_the_annotator_test_on_skewed_ratings_and_is_shown_beside_it():
    (result,) = calibrate(table([5.0] * 120, panel(np.full(120, 4.9))))
    assert result.alt_test.passed and result.constant_alt_test.passed
    assert (result.constant_answer, result.closeness) == (5, result.constant)
    assert result.conclusion != "as_good"


def test_reward_for_length_is_measured_in_points_for_each_doubling():
    doublings = np.tile([0, 0, 1, 1, 2, 2], 20)
    lengths = (50 * 2**doublings).tolist()
    (swayed,) = calibrate(table((TRUTH + 0.5 * doublings).tolist(), [TRUTH.tolist()], length=lengths))
    (unmoved,) = calibrate(table(TRUTH.tolist(), panel(TRUTH), length=lengths))
    assert (swayed.length.per_doubling, swayed.length.flagged, unmoved.length.flagged) == (
        pytest.approx(0.5),
        True,
        False,
    )


def test_a_lenient_judge_piles_up_at_the_top_and_calibration_takes_its_error_away():
    (result,) = calibrate(table(np.minimum(TRUTH + 2, 5).tolist(), [TRUTH.tolist()]))
    assert (result.ceiling.judge_share, result.ceiling.human_share, result.ceiling.flagged) == (0.6, 0.2, True)
    assert result.fit.steps == [(3, 1), (4, 2), (5, 4)]
    assert (result.closeness.mae, result.fit.cross_validated_mae) == (1.4, pytest.approx(0.4, abs=0.02))


def test_labels_get_accuracy_and_kappa_against_the_majority():
    judge = ["yes"] * 20 + ["no"] * 5 + ["yes"] * 10 + ["no"] * 15 + ["yes"]
    people = ["yes"] * 25 + ["no"] * 25
    (result,) = calibrate(table(judge, [[*people, "yes"], [*people, "no"]]), {"d": ["yes", "no"]})
    assert result.confusion == [[20, 5], [10, 15]]  # the split clip is left out
    assert (result.closeness.accuracy, result.closeness.kappa) == (0.7, pytest.approx(0.4))
    assert result.constant.kappa == 0


ROWS = st.builds(
    AuditRow,
    rater=st.sampled_from("abc"),
    system=st.sampled_from("AB"),
    item=st.sampled_from("123"),
    language=st.sampled_from(["en", "zh"]),
    dimension=st.just("d"),
    score=st.sampled_from([0.0, 1.0, 2.5, 5.0, 1e6]),
    kind=st.sampled_from(["human", "judge"]),
    length=st.none() | st.integers(0, 9),
)


@given(st.lists(ROWS, max_size=12), st.sampled_from([1, 15]))
def test_any_table_gives_finite_figures_and_words(rows, copies):
    rows = [replace(row, item=f"{row.item}/{copy}") for row in rows for copy in range(copies)]
    for result in calibrate(rows):
        json.dumps(result.as_json(), allow_nan=False)
        assert sum(map(sum, result.confusion)) == result.clips
        assert all(str(sentence) for sentence in explain(result))


@given(st.lists(st.integers(1, 5), min_size=1, max_size=60), st.integers(1, 70), st.integers(0, 99))
def test_a_sample_gives_each_judge_score_its_share(scores, size, seed):
    candidates = [Candidate(key, "A", "en", "task", (score,)) for key, score in enumerate(scores)]
    chosen = draw_stratified(candidates, size, seed)
    assert len(set(chosen)) == len(chosen) == min(size, len(scores))
    drawn = Counter(scores[key] for key in chosen)
    assert all(abs(drawn[score] - count * len(chosen) / len(scores)) < 1 for score, count in Counter(scores).items())
