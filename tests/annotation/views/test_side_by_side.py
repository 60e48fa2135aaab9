"""An organizer's pages and the API for side-by-side tests."""

import pytest
from django.urls import reverse

from annotation.domain.rating.desk import open_desk, report_problem
from tests.fixtures.studies import D3, PLAIN, add_rater, configure, make_study
from tests.fixtures.trials import work_on_trials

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
