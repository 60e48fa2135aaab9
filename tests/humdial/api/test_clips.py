"""The problem queue, example clips, kits and the judge's test."""

import io
import zipfile

import pytest

from annotation.domain.rating import desk
from annotation.domain.studies import official_study
from challenge.jobs.execution import run_due_jobs
from judging.domain.judges import default_judge
from tests.fixtures.studies import D2, D3, add_rater, make_study


@pytest.fixture
def study(db):
    return make_study(teams=2, items=2, ratings_per_clip=1)


@pytest.fixture
def call(study, api_of, member):
    api, base = api_of(member(study.challenge)), f"/api/v1/challenges/{study.challenge.slug}/"
    return lambda method, path, body=None, **more: getattr(api, method)(base + path, body, format="json", **more)


def test_a_reported_clip_is_heard_excluded_restored_and_requeued(study, call):
    rater = add_rater(study)
    assignment = desk.open_desk(study, rater).in_hand[0]
    assignment.study, assignment.rater = study, rater
    desk.report_problem(assignment, "bad_audio", "Only hiss.")

    def waiting():
        reports = call("get", "problem-reports/?state=open").json()["results"]
        return [(report["clip"], report["rater"], report["note"]) for report in reports]

    clip, reason = f"clips/{assignment.clip_id}/", {"reason": "It is hiss."}
    assert waiting() == [(assignment.clip_id, rater.pk, "Only hiss.")]
    assert call("get", clip + "audio/")["Content-Type"].startswith("audio/")
    assert call("post", clip + "exclude/", {}).status_code == 400
    excluded = call("post", clip + "exclude/", reason).json()
    assert (excluded["state"], excluded["excluded_because"], waiting()) == ("excluded", "It is hiss.", [])
    assert call("post", clip + "restore/", reason).json() == {"reopened": 1}
    assert call("post", clip + "requeue/", reason).json() == {"stranded": True}
    assert (waiting(), call("post", clip + "requeue/", reason).status_code) == ([], 400)
    for _ in range(2):
        add_rater(study)
    assert call("post", clip + "more-ratings/", {"count": 5}).json() == {"count": 1}


def test_an_example_clip_is_made_listed_and_removed(study, call):
    clip = call("get", f"clips/?study={study.pk}&kind=real").json()["results"][0]
    wrong = [{D2: 9}, {"other": 1}, {}, {D2: [1]}, {D2: True}]
    assert {call("post", "example-clips/", {"clip": clip["id"], "expected": each}).status_code for each in wrong} == {
        400
    }
    foreign = make_study(teams=1, items=1).clips.get()
    assert call("post", "example-clips/", {"clip": foreign.pk, "expected": {D2: 5}}).status_code == 404

    made = call("post", "example-clips/", {"clip": clip["id"], "expected": {D2: 5, D3: 4}, "kind": "gold"}).json()
    assert (made["kind"], made["expected"], made["responses"]) == ("gold", {D2: 5, D3: 4}, clip["responses"])
    assert call("get", "example-clips/").json()["results"] == [made]
    assert [call("delete", f"example-clips/{each['id']}/").status_code for each in (clip, made)] == [404, 204]
    assert call("get", "example-clips/").json()["results"] == []


def test_a_kit_is_made_once_downloaded_and_taken_back(study, call, django_capture_on_commit_callbacks):
    rater, foreign = add_rater(study), add_rater(official_study(make_study(teams=1, items=1).challenge))
    assert call("post", "kits/", {"raters": [rater.pk, foreign.pk]}).status_code == 400
    body, headers = {"raters": [rater.pk], "clips_each": 3}, {"Idempotency-Key": "one kit, however often it is sent"}
    kit, again = (call("post", "kits/", body, headers=headers).json() for _ in range(2))
    assert (kit["id"], kit["raters"], kit["finished"]) == (again["id"], [rater.pk], False)

    run_due_jobs()
    assert call("get", f"kits/{kit['id']}/").json()["result"]["summary"] == "Clips: 3. Raters: 1."
    names = zipfile.ZipFile(io.BytesIO(call("get", f"kits/{kit['id']}/archive/").getvalue())).namelist()
    assert any(name.endswith(".xlsx") for name in names)
    with django_capture_on_commit_callbacks(execute=True):
        assert call("post", "kits/withdraw/", {"raters": [rater.pk]}).status_code == 204
    assert not rater.assignments.filter(state="open").exists()
    assert "no longer kept" in call("get", f"kits/{kit['id']}/archive/").json()["error"]["message"]


def test_a_judge_that_scores_all_alike_fails_its_test(call, stand_in):
    stand_in.score = lambda material, dimension, levels: 3
    address = f"appointments/{default_judge().pk}/test/"
    assert call("get", address).status_code == 404
    assert call("post", address).json()["running"]
    run_due_jobs()
    test = call("get", address).json()
    assert (test["running"], test["complete"], test["passed"], test["told_apart"]) == (False, True, False, 0)
    assert [(each["good"], each["bad"]) for each in test["outcomes"]] == [(3, 3)] * test["total"]
