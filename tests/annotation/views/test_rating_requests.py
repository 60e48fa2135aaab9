"""What the server accepts and refuses, whatever the page does."""

from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from annotation.domain.monitoring.hours import measure_effort
from annotation.domain.rating.desk import open_desk, report_problem
from annotation.domain.studies import create_audit_study
from annotation.models import Assignment, Kind, ProblemReport, Rater, Rating, Seat, Study
from challenge.models import Response
from tests.fixtures.studies import D2, D3, PLAIN, add_rater, configure, make_study, rate, work

pytestmark = pytest.mark.django_db
THREES = {D2: 3, D3: 3}


class Browser:
    def __init__(self, client, study):
        self.client, self.url = client, reverse("rate-clips", args=[study.challenge.slug])

    def open(self, query=""):
        return self.client.post(self.url + query).json()

    def rate(self, clip, scores=THREES, **more):
        return self.client.post(clip["rating_url"], {"scores": scores, **more}, content_type="application/json")

    def report(self, clip, problem="bad_audio", **more):
        return self.client.post(clip["problem_url"], {"problem": problem, **more}, content_type="application/json")


@pytest.fixture
def browser_for(client_of):
    return lambda study, rater=None: Browser(client_of((rater or add_rater(study)).user), study)


def let_pass(seconds):
    earlier = timedelta(seconds=seconds)
    Assignment.objects.update(created_at=F("created_at") - earlier, rated_at=F("rated_at") - earlier)
    Seat.objects.update(last_rated_at=F("last_rated_at") - earlier)


@pytest.mark.parametrize(
    "scores",
    [
        {D2: 0, D3: 3},
        {D2: 6, D3: 3},
        {D2: 3.5, D3: 3},
        {D2: "3", D3: 3},
        {D2: True, D3: 3},
        {D2: None, D3: 3},
        {D2: 3},
        {**THREES, "task3_d1": 3},
        {},
        [3, 3],
        {D2: 10**400, D3: 3},
        {D2: float("nan"), D3: 3},
    ],
)
def test_scores_off_the_scale_are_refused(browser_for, scores):
    browser = browser_for(make_study(teams=1, items=1))
    response = browser.rate(browser.open()["clips"][0], scores)
    assert response.status_code == 400
    assert response.json()["refusal"]["message"]
    assert not Rating.objects.exists()


def test_a_rating_is_refused_until_its_clip_could_have_played_since_the_previous_one(browser_for):
    browser = browser_for(make_study(seconds=30, refuse_hasty_ratings=True))
    first, second = browser.open()["clips"]
    assert browser.rate(first).status_code == 429

    let_pass(600)
    assert browser.rate(first).status_code == 200
    # It has been in hand for ten minutes, but that time went to the first.
    assert 0 < browser.rate(second).json()["refusal"]["retry_after"] <= 30
    assert browser.rate(second, waited_seconds=300).status_code == 429
    let_pass(30)
    assert browser.rate(second).status_code == 200


def test_ratings_sent_together_after_a_time_offline_are_judged_by_when_they_were_made(browser_for):
    browser = browser_for(make_study(seconds=30, refuse_hasty_ratings=True))
    first, second = browser.open()["clips"]
    let_pass(600)
    assert browser.rate(first, waited_seconds=500).status_code == 200
    assert browser.rate(second, waited_seconds=400).status_code == 200


def test_a_request_sent_again_stores_nothing_more_even_after_a_correction(browser_for):
    browser = browser_for(make_study())
    clip = browser.open()["clips"][0]
    assert browser.rate(clip).json() == browser.rate(clip).json()
    assert "another window" in browser.rate(clip, {D2: 1, D3: 1}).json()["refusal"]["message"]
    assert browser.rate(clip, {D2: 5, D3: 3}, revision=2).status_code == 200
    assert browser.rate(clip).status_code == 200
    assert sorted(Rating.objects.values_list("score", "current")) == [(3, False), (3, True), (5, True)]


def test_only_the_last_rating_can_be_corrected(browser_for):
    browser = browser_for(make_study())
    first, second = browser.open()["clips"]
    browser.rate(first)
    browser.rate(second)
    assert browser.rate(first, {D2: 1, D3: 1}, revision=2).status_code == 400
    assert browser.open()["previous"] == {"clip": second, "scores": THREES, "revision": 1}


def test_a_clip_and_its_audio_belong_to_one_rater(browser_for, client):
    study = make_study()
    owner, other = browser_for(study), browser_for(study)
    clip = owner.open()["clips"][0]
    audio = clip["sound"]["url"]
    assert [other.rate(clip).status_code, other.report(clip).status_code] == [404, 404]
    assert [other.client.get(audio).status_code, client.get(audio).status_code] == [404, 302]
    assert owner.client.get(audio, headers={"Range": "bytes=0-1"}).content == b"RI"
    assert [owner.client.get(audio.replace("reply", part)).status_code for part in "0124"] == [200, 404, 200, 404]


def test_a_pause_keeps_what_was_in_hand_and_closing_keeps_what_was_rated_before_it(browser_for):
    study = make_study(items=8)
    browser = browser_for(study)
    first, second = browser.open()["clips"]
    configure(study, state=Study.State.PAUSED)
    state = browser.rate(first).json()
    assert (state["status"], state["clips"], state["progress"]["done"]) == ("paused", [], 1)

    configure(study, state=Study.State.CLOSED, closed_at=timezone.now())
    assert browser.rate(second).status_code == 400
    assert browser.rate(second, waited_seconds=600).json()["status"] == "closed"
    assert Rating.objects.count() == 4


@pytest.mark.parametrize("state", [Rater.State.PAUSED, Rater.State.EXCLUDED])
def test_a_paused_or_excluded_rater_is_given_nothing(browser_for, state):
    study = make_study()
    browser = browser_for(study)
    Rater.objects.update(state=state)
    assert browser.open()["status"] == state
    assert not Assignment.objects.exists()


def test_a_reported_clip_waits_for_the_organizer_and_then_goes_to_others(browser_for):
    study = make_study(teams=1, items=1)
    reporter = browser_for(study)
    clip = reporter.open()["clips"][0]
    assert reporter.report(clip, "no_such_problem").status_code == 400
    for _ in range(2):
        assert reporter.report(clip, note=" cut\0 off ").json()["status"] == "finished"
    assert ProblemReport.objects.get().note == "cut off"
    assert work(study, add_rater(study)) == []

    ProblemReport.objects.update(state=ProblemReport.State.REQUEUED)
    assert reporter.open()["clips"] == []
    assert len(work(study, add_rater(study))) == 1


def test_time_on_corrections_and_reports_is_paid_once(browser_for):
    study = make_study()
    browser = browser_for(study)
    first, second = browser.open()["clips"]
    browser.rate(first, spent_seconds=20)
    for _ in range(2):
        browser.rate(first, {D2: 4, D3: 4}, revision=2, spent_seconds=6)
        browser.report(second, spent_seconds=4)
    (effort,) = measure_effort(study.assignments.all()).values()
    assert (effort.seconds, effort.clips, effort.timed_clips) == (30, 1, 1)


def test_reporting_the_damage_in_a_gold_clip_does_not_trouble_the_organizer():
    study = make_study(gold_percent=25)
    at_desk = open_desk(study, add_rater(study))
    while (assignment := at_desk.in_hand[0]).kind != Kind.GOLD:
        at_desk = rate(assignment)
    assert assignment not in report_problem(assignment, "bad_audio").in_hand
    assert not ProblemReport.objects.exists()


def test_an_audit_reaches_only_its_chosen_raters(browser_for):
    study = make_study()
    chosen, other = add_rater(study), add_rater(study)
    audit = create_audit_study(study.challenge, "Audit", ["task3_d1"], Response.objects.all(), raters=[chosen])
    configure(audit, **PLAIN)
    query = f"?study={audit.pk}"
    assert browser_for(study, chosen).open(query)["clips"][0]["dimensions"] == ["task3_d1"]
    assert "refusal" in browser_for(study, other).open(query)


def test_saving_takes_no_more_queries_in_a_larger_study(browser_for):
    counts = []
    for teams, items in [(2, 4), (8, 40)]:
        browser = browser_for(make_study(teams=teams, items=items))
        clip = browser.open()["clips"][0]
        with CaptureQueriesContext(connection) as queries:
            browser.rate(clip)
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_saving_needs_the_role_of_a_rater_in_this_challenge(browser_for):
    study = make_study(teams=1, items=1)
    rater = add_rater(study)
    browser = browser_for(study, rater)
    clip = browser.open()["clips"][0]
    add_rater(study)
    rater.user.memberships.update(role="auditor")
    assert browser.rate(clip).status_code == 403
    rater.user.memberships.update(role="rater", challenge=make_study(teams=1, items=1).challenge)
    assert browser.rate(clip).status_code == 404
    assert not Rating.objects.exists()
