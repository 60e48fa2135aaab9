import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from benchmarks.harness.stand_in_judge import StandInJudge
from challenge.jobs.execution import run_due_jobs
from challenge.models import Response
from challenge.storage.encryption import decrypt
from judging.domain.judges import imported_judge
from judging.domain.verdicts import counting_verdicts
from judging.models import Judge, Verdict
from tests.fixtures.browser import serious_accessibility_findings
from tests.fixtures.judge_client import FORM, KEY
from tests.fixtures.scored import record_verdict


def url(name, challenge, *rest):
    return reverse(name, args=[challenge.slug, *rest])


@pytest.fixture
def admin(administrator, client_of):
    return client_of(administrator)


@pytest.fixture
def judge(admin, track1):
    """It is stored, and never asked."""
    admin.post(url("judge-add", track1), FORM)
    return Judge.objects.get()


def test_a_model_that_is_added_for_drafting_does_not_become_the_official_judge(track1, admin):
    drafting = url("scripts-draft", track1)
    address = re.search(r'href="([^"]+/judge/new/[^"]*)"', admin.get(drafting).text)[1]
    assert admin.post(address, FORM).url == drafting
    assert not Judge.objects.get().appointments.exists()
    assert all("No judge is official" in admin.get(url(name, track1)).text for name in ("challenge-overview", "judge"))


def test_only_an_administrator_sets_or_sees_an_address_and_nobody_sees_the_key(track1, judge, admin, member, client_of):
    organizer = client_of(member(track1))
    assert decrypt(judge.key) == KEY and judge.appointments.get().official_tasks == ["task1", "task2", "task3"]
    for address in (
        url("judge-add", track1),
        url("judge-settings", track1, judge.pk),
        url("judge-remove", track1, judge.pk),
    ):
        assert organizer.post(address, FORM).status_code == 403
    seen = organizer.get(url("judge", track1)).text + organizer.get(url("judge-detail", track1, judge.pk)).text
    assert "Mine" in seen and "127.0.0.1:9" not in seen
    settings = url("judge-settings", track1, judge.pk)
    assert KEY not in seen + admin.get(settings).text + admin.post(settings, {**FORM, "tries": 0}).text


def test_a_stored_key_is_kept_but_never_follows_the_judge_to_another_host(track1, judge, admin):
    settings = url("judge-settings", track1, judge.pk)
    admin.post(settings, {**FORM, "new_key": "", "tries": 3})
    moved = admin.post(settings, {**FORM, "new_key": "", "url": "http://localhost:9/v1"})
    judge.refresh_from_db()
    assert (decrypt(judge.key), judge.tries, judge.url) == (KEY, 3, FORM["url"])
    assert "Enter the key again" in moved.text


def test_mistaken_settings_are_named_and_a_judge_with_verdicts_keeps_its_model(track1, judge, admin, one_reply):
    record_verdict(one_reply, judge, {"task3_d1": 3})
    mistakes = {
        "must look like": {"url": "localhost:8000"},
        "Paste it again": {"new_key": "密钥"},
        "JSON object": {"parameters": "[1]"},
        "cannot be set": {"parameters": '{"messages": []}'},
        "from 1 to 512": {"concurrency": 0},
        "model cannot change": {"model": "another"},
    }
    for words, change in mistakes.items():
        assert words in admin.post(url("judge-settings", track1, judge.pk), {**FORM, **change}).text
    assert "stay on record" in admin.post(url("judge-remove", track1, judge.pk), follow=True).text


def test_another_challenges_imported_judge_is_out_of_reach(track1, admin):
    theirs = imported_judge("Theirs")
    assert admin.post(url("judge-official", track1, theirs.pk), {"tasks": "task1"}).status_code == 404


def test_verdicts_are_uploaded_and_a_bad_file_is_reported_by_line(track1, one_reply, admin):
    def upload(score):
        line = json.dumps({"dialogue_id": one_reply.item.key, "scores": {"textual_empathy_insight": score}})
        fields = {"team": one_reply.team_id, "file": SimpleUploadedFile("out.jsonl", line.encode())}
        return admin.post(url("verdicts-import", track1), fields).text

    refusal = upload("<b>9</b>")
    assert "out.jsonl:1" in refusal and "&lt;b&gt;9" in refusal
    assert "Verdicts added: 1." in upload(4)


def test_the_pages_use_no_more_queries_for_more_verdicts(track1, judge, admin):
    responses = iter(Response.objects.filter(item__task="task3"))

    def count_queries(more):
        for _ in range(more):
            record_verdict(next(responses), judge, {"task3_d1": 3})
        with CaptureQueriesContext(connection) as queries:
            assert all(admin.get(url(name, track1)).status_code == 200 for name in ("judge", "verdicts"))
        return len(queries)

    assert count_queries(1) == count_queries(12)


@pytest.mark.browser
def test_an_administrator_adds_tests_runs_and_overrules_a_judge(page_of, track1, one_reply, administrator):
    page = page_of(administrator)
    questions = []
    page.on("dialog", lambda dialog: (questions.append(dialog.message), dialog.accept()))
    page.goto(url("judge", track1))
    assert "HUMDIAL_JUDGE_URL" in page.locator("main").inner_text()
    with StandInJudge(key=KEY, score=lambda material, dimension, levels: 5) as stand_in:
        page.get_by_role("link", name="Add a judge").click()
        for label, value in {"Name": "Easy", "Address": stand_in.url, "Model": stand_in.model, "Key": KEY}.items():
            page.get_by_role("main").get_by_label(label).first.fill(value)
        assert serious_accessibility_findings(page) == []
        page.get_by_role("button", name="Save").click()
        page.get_by_role("button", name="Test this judge").click()
        page.get_by_role("progressbar").wait_for()
        run_due_jobs()
        page.get_by_text("in only 0 of 8 pairs").wait_for()
        assert serious_accessibility_findings(page) == []

        page.goto(url("judge", track1))
        page.get_by_role("button", name="Judge what is outstanding").click()
        page.get_by_role("link", name="Pause, resume or cancel").wait_for()
        assert questions == ["A judge failed its test. Run all the same?"]
        run_due_jobs()

    page.goto(url("verdicts", track1))
    page.get_by_role("link", name=one_reply.item.key).click()
    page.get_by_label("Text empathy").select_option("2")
    page.get_by_label("Reason").fill("It is a stock phrase.")
    page.get_by_role("button", name="Overrule").click()
    page.get_by_text("Your scores count now").wait_for()
    assert serious_accessibility_findings(page) == []
    assert counting_verdicts(track1)[one_reply.pk].scores == {"task3_d1": 2}
    assert Verdict.objects.first().scores == {"task3_d1": 5}
