"""A dev phase, from the portal to the live leaderboard."""

import os
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from threading import Barrier

import pytest
from django.db import connection
from django.urls import reverse
from django.utils import timezone

from annotation.models import Clip
from challenge.domain.challenges import create_challenge
from challenge.domain.dev_phases import judge_calls_used, score_open_uploads, set_dev_phase
from challenge.domain.events.joining import create_event, join_event
from challenge.domain.hand_ins import attempts_left
from challenge.domain.imports import Source, queue_submission
from challenge.domain.teams import add_team
from challenge.jobs.execution import run_due_jobs
from challenge.models import Challenge, Job, Response
from humdial.demo.challenges import finish_import
from judging.models import Verdict
from scoring.domain.errata.changes import undo_erratum
from scoring.domain.errata.corrections import correct_item
from scoring.domain.errata.withdrawals import restore_items, withdraw_items
from scoring.domain.evidence import compute_results
from scoring.domain.phases.dev_scores import team_history
from scoring.domain.releases.publication import describe_feedback_risk
from tests.fixtures.browser import serious_accessibility_findings

pytestmark = pytest.mark.postgresql


@pytest.fixture
def few_items(challenge, team):
    """Scores rest on two items of each task, in one language, which keeps the judge's work short."""
    challenge.refresh_from_db()

    def trim():
        kept = [key for task in ("task1", "task2", "task3") for key in _first_two(challenge, task)]
        Clip.objects.exclude(item__in=kept).delete()
        Response.objects.exclude(item__in=kept).delete()
        challenge.items.exclude(pk__in=kept).delete()

    return trim


def _first_two(challenge, task):
    return challenge.items.filter(language="en", task=task).values_list("pk", flat=True)[:2]


@pytest.fixture
def upload(hand_in, package, few_items):
    """Hands the packages in, and accepts them all before any is scored."""

    def post(*systems):
        for system in systems:
            hand_in(package(system), check=False)
        for job in Job.objects.filter(kind="import.submission", state="pending"):
            finish_import(job)
        few_items()
        run_due_jobs()

    return post


def api(client, name, challenge):
    return client.get(reverse(f"api-{name}", args=[challenge.slug])).json()


def test_quick_uploads_each_get_their_own_figures_and_old_replies_are_free(challenge, team, upload, stand_in):
    set_dev_phase(challenge, 5, None)
    upload("Aurora", "Basalt")
    spent = judge_calls_used(team)
    assert spent == len(stand_in.requests) == 12
    upload("Aurora")
    history = team_history(team)
    finals = [each.results.standings[0].figure("final").value for each in history]
    for scored, final in zip(history, finals, strict=True):
        verdicts = Verdict.objects.filter(response__submissions=scored.upload.submission)
        weights = {"task1": 0.4 / 3, "task2": 0.4 / 3, "task3": 0.2}
        by_hand = sum(
            weights[key[:5]] * score / 2
            for each in verdicts
            for key, score in each.scores.items()
            if key not in ("task3_d2", "task3_d3")
        )
        assert final == pytest.approx(by_hand)
    assert finals[0] == finals[2] != finals[1]
    assert judge_calls_used(team) == len(stand_in.requests) == spent


def test_a_used_up_budget_gives_no_number_until_it_is_raised(challenge, team, competing, upload, stand_in):
    set_dev_phase(challenge, 5, 4)
    upload("Aurora")
    competing.post(reverse("dev-history", args=[challenge.slug]), {"submission": team.submissions.get().pk})
    (row,) = api(competing, "dev-history", challenge)["uploads"]
    assert (row["state"], row["final"], row["figures"], len(stand_in.requests)) == ("unscored", None, None, 4)
    assert row["reason"] == "Your team's judge calls are used up. Replies without a score: 2."
    (shown,) = api(competing, "live-leaderboard", challenge)["leaderboard"]
    assert (shown["final"], shown["rank"], shown["figures"]["overall"]["T1"]["value"]) == (None, None, None)

    set_dev_phase(challenge, 5, 6)
    score_open_uploads(challenge)
    run_due_jobs()
    assert (api(competing, "live-leaderboard", challenge)["leaderboard"][0]["rank"], len(stand_in.requests)) == (1, 6)


def test_a_judge_that_refuses_costs_nothing_and_its_address_stays_hidden(challenge, team, competing, upload, stand_in):
    set_dev_phase(challenge, 5, 6)
    key, stand_in.key = stand_in.key, "another"
    upload("Aurora")
    page = competing.get(reverse("dev-history", args=[challenge.slug])).text
    assert ("Unscored" in page, "127.0.0.1" in page, judge_calls_used(team)) == (True, False, 0)
    stand_in.key = key
    score_open_uploads(challenge)
    run_due_jobs()
    assert (team_history(team)[0].state, judge_calls_used(team)) == ("scored", 6)


def test_the_quota_follows_the_challenge_s_day_and_a_rejection_is_free(
    challenge, team, hand_in, zipped, tmp_path, monkeypatch
):
    Challenge.objects.update(deadline_zone="Asia/Shanghai")
    set_dev_phase(challenge, 1, None)
    (tmp_path / "notes.txt").write_text("no replies")
    hand_in(zipped(tmp_path))
    team.challenge.refresh_from_db()
    assert (team.submissions.get().state, attempts_left(team)) == ("rejected", 1)
    team.submissions.update(state="accepted", created_at=datetime(2030, 1, 1, 15, 0, tzinfo=UTC))
    for hour, minute, left in [(15, 59, 0), (16, 0, 1)]:
        monkeypatch.setattr(timezone, "now", lambda at=datetime(2030, 1, 1, hour, minute, tzinfo=UTC): at)
        assert attempts_left(team) == left


@pytest.mark.django_db(transaction=True)
def test_the_quota_holds_when_uploads_arrive_together(challenge, team, member, client_of, package):
    set_dev_phase(challenge, 2, None)
    senders = [(client_of(member(challenge, "team", team=team)), package()) for _ in range(4)]
    start = Barrier(len(senders))

    def post(sender):
        start.wait()
        try:
            return sender[0].post(reverse("portal", args=[challenge.slug]), {"package": sender[1]})
        finally:
            connection.close()

    with ThreadPoolExecutor(len(senders)) as pool:
        refusals = [answer for answer in pool.map(post, senders) if "used all of today" in answer.text]
    assert (team.submissions.count(), len(refusals)) == (2, 2)


def test_nothing_of_a_test_phase_comes_through(
    challenge, team, competing, upload, stand_in, run_judge, few_items, track1_corpus
):
    # The same replies were judged before this was a dev phase, as a test phase's would have been.
    upload("Aurora")
    run_judge(challenge)
    assert compute_results(challenge).figure("Aurora", "T1", "en").value
    assert api(competing, "dev-history", challenge)["uploads"] == []
    set_dev_phase(challenge, 5, None)
    assert api(competing, "dev-history", challenge)["uploads"] == []
    url = reverse("api-dev-history", args=[challenge.slug])
    assert competing.post(url, {"shown": team.submissions.get().pk}, "application/json").status_code == 400

    test = create_challenge("Test phase", challenge.protocol_source)
    planted = challenge.items.get(pk=_first_two(challenge, "task1")[0])
    test.items.create(language="en", task="task1", key="renamed", content=planted.content, audio=planted.audio)
    join_event(create_event("Event", challenge), test)
    challenge.refresh_from_db()
    rival = add_team(challenge, "Rival")
    queue_submission(rival, Source(track1_corpus / "submissions" / "Aurora"))
    upload()
    (scored,) = team_history(rival)
    assert scored.results.standings[0].figure("T1").count == 1
    verdicts = Verdict.objects.filter(response__team=rival)
    assert (verdicts.count(), verdicts.filter(cached=True).count()) == (5, 0)
    assert "has too: 1." in str(describe_feedback_risk(challenge))

    # The rival has scores now, and has not chosen to show them.
    assert competing.post(url, {"shown": scored.upload.submission_id}, "application/json").status_code == 400
    assert api(competing, "live-leaderboard", challenge)["leaderboard"] == []
    for name in ("dev-history", "live-leaderboard"):
        assert "Rival" not in competing.get(reverse(name, args=[challenge.slug])).text


def test_a_team_of_another_event_is_refused(challenge, member, client_of):
    other = create_challenge("Elsewhere", challenge.protocol_source)
    create_event("One", challenge), create_event("Another", other)
    set_dev_phase(challenge, 3, None)
    stranger = client_of(member(other, "team", team=add_team(other, "Aurora")))
    names = [
        f"{api}{name}" for api in ("", "api-") for name in ("dev-phase", "dev-history", "live-leaderboard", "shortlist")
    ]
    assert {stranger.get(reverse(name, args=[challenge.slug])).status_code for name in names} == {404}


def test_from_the_setting_to_the_shortlist_in_a_browser(
    challenge, team, member, page_of, upload, stand_in, track1_corpus
):
    def look(page, name):
        assert serious_accessibility_findings(page) == []
        if folder := os.environ.get("HUMDIAL_TEST_SCREENSHOTS"):
            page.screenshot(path=f"{folder}/{name}.png", full_page=True)

    organizer = page_of(member(challenge))
    organizer.goto(reverse("dev-phase", args=[challenge.slug]))
    organizer.get_by_label("This challenge is a dev phase").check()
    organizer.get_by_label("Judge calls for each team").fill("14")
    organizer.get_by_role("button", name="Save").click()
    organizer.get_by_text("Saved.").wait_for()
    queue_submission(add_team(challenge, "Basalt"), Source(track1_corpus / "submissions" / "Basalt"))
    upload("Aurora", "Cinder")

    page = page_of(member(challenge, "team", team=team))
    page.goto(reverse("dev-history", args=[challenge.slug]))
    assert page.locator(".chart-dot").count() == 2
    page.get_by_role("button", name="Show version 1").click()
    page.get_by_role("button", name="Leave the leaderboard").wait_for()
    look(page, "dev-history")
    page.get_by_role("link", name="Live leaderboard").click()
    page.wait_for_url("**/live/")
    first = team_history(team)[0].results.standings[0].final
    assert page.locator("tbody .final .value").all_inner_texts() == [f"{first:.2f}"]

    organizer.goto(reverse("shortlist", args=[challenge.slug]))
    organizer.get_by_label("Places").fill("1")
    organizer.get_by_role("button", name="Tick the best").click()
    organizer.get_by_text("The cut after place 1").wait_for()
    look(organizer, "shortlist")
    organizer.get_by_role("button", name="Save the shortlist").click()
    organizer.wait_for_url("**/teams/")
    assert sorted(challenge.teams.values_list("status", flat=True)) == ["eliminated", "ranked"]


def test_a_test_phase_that_is_held_back_gives_its_teams_nothing(
    challenge, team, competing, hand_in, package, member, client_of
):
    dev = create_challenge("Dev phase", challenge.protocol_source)
    join_event(create_event("Event", challenge, "Emotion"), dev, "Emotion")
    set_dev_phase(dev, 3, None)
    organizer, hold = client_of(member(challenge)), reverse("inputs-hold", args=[challenge.slug])
    downloads = [reverse(name, args=[challenge.slug]) for name in ("inputs-download", "api-inputs")]

    def is_warned():
        return "as soon as it is imported" in client_of(member(dev)).get(reverse("dev-phase", args=[dev.slug])).text

    assert is_warned()
    assert "Hold it back from teams" in organizer.get(reverse("inputs", args=[challenge.slug])).text
    organizer.post(hold)
    assert not is_warned()
    assert "is held back" in organizer.get(challenge.get_absolute_url()).text
    organizer.get(downloads[0])
    run_due_jobs()
    assert [organizer.get(url).status_code for url in downloads] == [200, 200]
    assert competing.post(hold, {"open": ""}).status_code == 403
    assert [competing.get(url).status_code for url in downloads] == [302, 400]
    assert "have not opened this test set" in hand_in(package()).text
    assert not team.submissions.exists()

    organizer.patch(f"/api/v1/challenges/{challenge.slug}/", {"held_back": False}, "application/json")
    assert [competing.get(url).status_code for url in downloads] == [200, 200]


def test_a_test_set_can_be_held_back_before_its_import_shows_it_to_teams(challenge, member, client_of):
    later = create_challenge("Test phase", challenge.protocol_source)
    organizer = client_of(member(later))

    def offers_to_hold():
        return reverse("inputs", args=[later.slug]) in organizer.get(reverse("testset", args=[later.slug])).text

    assert not offers_to_hold()
    member(later, "team", team=add_team(later, "Aurora"))
    assert offers_to_hold()


def test_the_event_s_page_leads_those_who_may_see_it_to_the_live_leaderboard(challenge, competing, member, client_of):
    event, live = create_event("Event", challenge), reverse("live-leaderboard", args=[challenge.slug])
    assert live not in competing.get(event.get_absolute_url()).text
    set_dev_phase(challenge, 3, None)
    visitors = competing, client_of(member(challenge, "auditor")), client_of(member(challenge, "rater"))
    assert [live in each.get(event.get_absolute_url()).text for each in visitors] == [True, True, False]


def test_the_history_follows_a_withdrawal_and_a_correction_and_their_undoing(challenge, team, upload, stand_in):
    def figures():
        history = team_history(team)
        return [each.results and each.results.standings[0].figure("T1") for each in history]

    set_dev_phase(challenge, 5, None)
    upload("Aurora", "Basalt")
    before, item = figures(), challenge.items.filter(task="task1").first()
    withdraw_items(challenge, [item], reason="Noise")
    assert [each.count for each in before + figures()] == [2, 2, 1, 1]
    restore_items(challenge, [item], reason="Fine")
    erratum = correct_item(item, {"turns.1.text": "Something else"}, reason="Misheard")
    assert figures() == [None, None]
    score_open_uploads(challenge)
    run_due_jobs()
    assert ([each.count for each in figures()], len(stand_in.requests)) == ([2, 2], 14)
    undo_erratum(erratum, reason="It was right")
    assert figures() == before
