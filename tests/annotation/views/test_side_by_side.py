"""An organizer's pages and the API for side-by-side tests."""

import pytest
from django.urls import reverse

from annotation.domain.rating.desk import open_desk, report_problem
from annotation.domain.trials.answers import counting_answers
from challenge.domain.departures import reinstate_team, withdraw_team
from tests.fixtures.studies import D3, PLAIN, add_rater, add_team, configure, make_study
from tests.fixtures.trials import make_comparison, work_on_trials

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("method", "example", "given"), [("cmos", {f"level_{D3}": 5}, 2), ("mushra", {"side_0": 70}, [70] * 5)]
)
def test_an_organizer_plans_a_test_and_looks_after_it(client_of, member, method, example, given):
    challenge = make_study(teams=3, items=3).challenge
    client, teams = client_of(member(challenge)), list(challenge.teams.order_by("pk").values_list("pk", flat=True))
    design = {"method": method, "teams": teams, "reference": teams[2], "dimensions": D3, "languages": "en"}
    new = reverse("side-by-side-new", args=[challenge.slug])
    assert "Only 3 items can be compared" in client.post(new, design | {"items": 4, "ratings_per_trial": 2}).text
    dashboard = client.post(new, design | {"items": 2, "ratings_per_trial": 2}, follow=True)
    assert f"Planned: {2 if method == 'mushra' else 6}. Raters for each: 2." in dashboard.text

    study = configure(challenge.studies.last(), **PLAIN)
    rater = add_rater(study)
    [done] = work_on_trials(study, rater, lambda assignment: given, 1)
    report_problem(open_desk(study, rater).in_hand[0], "bad_audio")
    trial = reverse("study-clip", args=[challenge.slug, study.pk, done.clip_id])
    examples = client.post(trial, example | {"kind": "practice"}, follow=True)
    assert ("70, –, –, –, –" if method == "mushra" else "<b>B is better</b>") in examples.text
    assert client.get(f"{trial}audio/side-1/")["Content-Type"] == "audio/wav"
    for page in ("study", "study-problems", "study-settings", "study-agreement", "study-disputed", "study-exchange"):
        assert client.get(reverse(page, args=[challenge.slug, study.pk]), follow=True).status_code == 200
    assert rater.name in client.get(reverse("rater", args=[challenge.slug, rater.pk]), {"study": study.pk}).text


@pytest.mark.parametrize("name", ["Basalt", "Cinder"], ids=["compared", "reference"])
def test_an_organizer_is_told_before_and_after_that_mushra_needs_a_team_and_no_answer_is_lost(client_of, member, name):
    study = make_comparison("mushra", teams=2, items=2)
    work_on_trials(study, add_rater(study), lambda assignment: [90, 91, 92, 93, 94])
    challenge, answers = study.challenge, counting_answers(study)
    client, team = client_of(member(challenge)), challenge.teams.get(name=name)
    team.submission = team.submissions.create(state="accepted", version=1)
    team.submission.responses.set(team.responses.all())
    team.save()

    def page(route, key):
        return client.get(reverse(route, args=[challenge.slug, key])).text

    assert "that test has no results for any team" in page("team-departure", team.pk)
    assert "MUSHRA" not in page("team-departure", add_team(challenge, "Latecomer").pk)
    withdraw_team(team, "No time.")
    dashboard = page("study", study.pk)
    assert "Teams of this test that withdrew or were disqualified: 1" in dashboard
    assert "missing or faulty" not in dashboard
    assert "lost a reply: 2." in page("side-by-side-results", study.pk)
    assert counting_answers(study) == []
    reinstate_team(team, "Back again.")
    assert counting_answers(study) == answers != []


def test_the_api_plans_a_test_and_keeps_its_answers_apart_from_ratings(client_of, member):
    challenge = make_study(teams=2, items=1).challenge
    client, base = client_of(member(challenge)), f"/api/v1/challenges/{challenge.slug}/"
    body = {"method": "cmos", "teams": list(challenge.teams.values_list("pk", flat=True))}
    made = client.post(f"{base}studies/side-by-side/", body, content_type="application/json").json()
    assert (made["method"], made["planned_trials"], made["dimensions"]) == ("cmos", 1, ["overall"])
    study = configure(challenge.studies.get(pk=made["id"]), **PLAIN)
    work_on_trials(study, add_rater(study), lambda assignment: -3)

    [answer] = client.get(f"{base}studies/{study.pk}/answers/").json()
    assert (sorted(answer["systems"]), answer["scores"]) == (["Aurora", "Basalt"], [-3])
    assert client.get(f"{base}ratings/").json()["results"] == []
