import pytest
from django.urls import reverse

from annotation.models import Clip
from challenge.common.problems import InputError
from challenge.domain.departures import disqualify_team, reinstate_team, withdraw_team
from challenge.domain.teams import count_submission, set_team_status
from challenge.jobs.execution import run_due_jobs
from challenge.jobs.runs import start_run
from judging.domain.judge_stage import list_cases
from scoring.domain.evidence import compute_results
from scoring.domain.releases.freeze import freeze_release
from scoring.domain.releases.publication import publish_release
from scoring.domain.releases.stored import verify_release
from scoring.domain.results_cache import current_results
from tests.fixtures.releases import files_of


def figures(results):
    return {each.team: (each.status, each.final, each.rank, each.rank_range) for each in results.standings}


def test_a_team_that_is_out_costs_nothing_and_comes_back_whole(scored, client):
    team, before = scored.teams.get(name="Aurora"), figures(current_results(scored).results)
    submission, first = team.submission, freeze_release(scored)
    disqualify_team(team, "It trained on the test set.")
    withdraw_team(scored.teams.get(name="Cinder"), "Our private trouble", by_team=True)

    assert [(each.team, each.rank) for each in current_results(scored).results.standings] == [("Basalt", 1)]
    assert {case.team for case in list_cases(scored)} == {"Basalt"}
    assert not Clip.objects.filter(team=team, kind="real", state="active").exists()
    for step in (lambda: count_submission(submission), lambda: set_team_status(team, "ranked")):
        with pytest.raises(InputError, match="until an organizer reinstates"):
            step()
    second = freeze_release(scored)
    publish_release(second)
    page = client.get(reverse("public-leaderboard", args=[scored.slug])).text
    assert "Aurora was disqualified, and enters no figure. The reason: It trained on the test set." in page
    assert "Cinder has withdrawn" in page
    assert "private trouble" not in page + "".join(files_of(second).values())
    assert verify_release(first).intact
    assert verify_release(second).intact

    for each in scored.teams.all():
        reinstate_team(each, "A mistake.")
    assert figures(current_results(scored).results) == before
    assert freeze_release(scored).signature == first.signature


def test_the_delay_anchors_are_as_if_the_team_had_never_entered(track2):
    start_run(track2)
    run_due_jobs()
    team, before = track2.teams.get(name="Jumpy"), figures(compute_results(track2))
    disqualify_team(team, "Late twice.")
    without = figures(compute_results(track2))
    reinstate_team(team, "A mistake.")
    team.responses.all().delete()
    assert without == figures(compute_results(track2))
    assert without["Attentive"][1] != before["Attentive"][1]


def test_a_team_withdraws_only_itself_and_cannot_undo_it(track1, member, client_of):
    own, other = track1.teams.all()[:2]
    client, url = client_of(member(track1, "team", team=own)), reverse("api-departures-list", args=[track1.slug])
    disqualify_team(other, "Two accounts.")
    for body in ({"team": other.pk}, {"disqualify": True}):
        assert client.post(url, {"reason": "No", **body}, "application/json").status_code == 403
    assert client.post(url, {"reason": "No time"}, "application/json").json()["status"] == "withdrawn"
    assert [row["team"] for row in client.get(url).json()["results"]] == [own.pk]
    undo = reverse("api-departures-reinstate", args=[track1.slug, own.pk])
    assert client.post(undo, {"reason": "Back"}, "application/json").status_code == 403
    assert client_of(member(track1)).post(undo, {"reason": "Back"}, "application/json").status_code == 204
    assert track1.teams.get(pk=own.pk).status == "ranked"
