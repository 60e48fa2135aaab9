"""Ranks before anyone has rated, and Equation 2 in a dev phase."""

from dataclasses import replace

import pytest
from django.urls import reverse

from challenge.domain.dev_phases import score_upload, set_dev_phase, show_upload
from challenge.jobs.execution import run_due_jobs
from challenge.jobs.runs import start_run
from scoring.domain.evidence import compute_results
from scoring.domain.phases.dev_scores import live_results, team_history
from scoring.domain.phases.machine_scores import rank_entries, tally_entries
from scoring.domain.phases.shortlist import Cut, cut_after, shortlist_ranking
from tests.fixtures.scored import judge_everything
from tests.fixtures.snapshots import TRACK1, track1_snapshot


def ranked(snapshot, protocol=TRACK1, **options):
    return rank_entries(protocol, snapshot, list(tally_entries(protocol, snapshot).values()), True, **options)


def test_judged_columns_keep_their_proportions_and_ratings_play_no_part():
    snapshot = track1_snapshot({"A": 5, "B": 3}, statuses={"A": "eliminated"})
    for verdict in snapshot.verdicts:
        if "task1_d1" in verdict.scores:
            verdict.scores = dict.fromkeys(verdict.scores, 1)
    results = ranked(snapshot)
    assert {each.key: each.weight for each in results.columns if each.weight} == {"T1": 0.4, "T2": 0.4, "D1": 0.2}
    assert [(each.team, each.final, each.rank) for each in results.standings] == [("A", 3.4, 1), ("B", 2.2, 2)]
    assert "50% of the final" in str(results.notes[0].message)
    assert "D2" not in results.all_columns()
    assert ranked(replace(snapshot, ratings=[])).standings == results.standings


def test_one_missing_verdict_takes_a_team_out_of_the_ranking():
    snapshot = track1_snapshot({"A": 5, "B": 3})
    snapshot.verdicts.remove(next(each for each in snapshot.verdicts if each.team == "A"))
    best, last = ranked(snapshot).standings
    assert (best.team, last.rank, last.figures, str(last.withheld)) == ("B", None, {}, "Replies without a score: 1.")


def test_a_cut_names_the_teams_that_it_cannot_part():
    snapshot = track1_snapshot({"A": 5, "Base": 5, "B": 3, "C": 3, "D": 3, "E": 1}, 6, statuses={"Base": "baseline"})
    slip = next(each for each in snapshot.verdicts if each.team == "D")
    slip.scores = dict.fromkeys(slip.scores, 1)
    results = ranked(snapshot, contenders=set("ABCDE"))
    assert cut_after(results, 1) == Cut(1, ["A"], [], [])
    assert cut_after(results, 2) == Cut(2, ["A", "B", "C"], ["B", "C"], ["B", "C", "D"])
    assert cut_after(results, 3) == Cut(3, ["A", "B", "C"], [], ["B", "C", "D"])
    assert cut_after(results, 4).undecided == []


@pytest.mark.parametrize(("better", "order"), [("higher", ["A", "B"]), ("lower", ["B", "A"])])
def test_with_no_final_one_column_ranks(better, order):
    columns = [
        {"key": key, "title": {"en": key}, "dimensions": [key], "better": better} for key in ("task1_d1", "task2_d1")
    ]
    protocol = TRACK1.model_copy(update={"components": [], "scoring": {"columns": columns}})
    results = ranked(track1_snapshot({"A": 5, "B": 3}), protocol, by="task2_d1")
    assert [(each.team, each.rank_range) for each in results.standings] == [(order[0], (1, 1)), (order[1], (2, 2))]
    assert results.method["ranked_on"] == "task2_d1"


def test_the_api_ranks_and_saves_and_the_ranking_stays(track1, member, client_of):
    client, url = client_of(member(track1)), reverse("api-shortlist", args=[track1.slug])
    assert {row["rank"] for row in client.get(url).json()["leaderboard"]} == {None}
    judge_everything(track1)
    before = client.get(url, {"places": 2}).json()
    assert before["cut"]["above"] == ["Aurora", "Basalt"]
    assert client.post(url, {"teams": [10**6]}, "application/json").status_code == 400
    kept = [track1.teams.get(name="Basalt").pk]
    after = client.post(url, {"teams": kept}, "application/json").json()
    assert (after["teams"], after["leaderboard"]) == (kept, before["leaderboard"])


def test_equation_2_in_a_dev_phase_depends_on_no_other_team(track2, settings):
    start_run(track2, stages=["measure"])
    run_due_jobs()
    official = {each.team: each.final for each in compute_results(track2).standings if each.status == "ranked"}
    assert {each.team: each.final for each in shortlist_ranking(track2).standings} == official

    set_dev_phase(track2, 3, 0)
    teams = list(track2.teams.filter(status="ranked"))
    for team in teams:
        score_upload(team.submission)
    alone = {team.name: team_history(team)[0].results.standings[0].final for team in teams}
    assert None not in alone.values()
    for count, team in enumerate(teams, 2):
        show_upload(team, team.submission_id)
        results = live_results(track2)
        assert (len(results.standings), results.standing(team.name).final) == (count, alone[team.name])
        assert (results.method["fastest_delay"], results.method["baseline_delay"]) == (0.624, 2.531)

    # Once there is a judge, labels from timing rules no longer pass for its verdicts.
    settings.HUMDIAL_JUDGE_URL, settings.HUMDIAL_JUDGE_MODEL = "http://judge.invalid/v1", "never-asked"
    assert {each.final for each in live_results(track2).standings} == {None}
