import io
from types import SimpleNamespace

import openpyxl
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from playwright.sync_api import expect

from annotation.domain import kept_rows
from annotation.domain.panel.clips import add_example_clip
from annotation.domain.panel.raters import exclude_rater
from annotation.domain.rating.desk import open_desk, report_problem
from annotation.domain.rating.texts import instructions
from annotation.maths.simulation import Habit
from annotation.models import Kind, ProblemReport, Study
from annotation.views.forms.panel import SettingsForm
from challenge.models import Response
from tests.fixtures.browser import serious_accessibility_findings
from tests.fixtures.panels import CHECKS, rated_study
from tests.fixtures.studies import D2, D3, TEAMS, add_rater, make_study

pytestmark = pytest.mark.django_db
ONE_CARELESS = [Habit.RANDOM, Habit.HONEST, Habit.HONEST, Habit.HONEST, Habit.HONEST]


def busy_study(items=20):
    """Has something to show on every page. Returns the study, the careless rater and the pages' paths."""
    study, raters = rated_study(ONE_CARELESS, items=items, unrated=0.1, **CHECKS)
    reported = open_desk(study, add_rater(study)).in_hand[0]
    report_problem(reported, "other", "<b>crackles</b>")
    clip = study.clips.filter(kind=Kind.REAL).first()
    add_example_clip(clip, {D2: 4, D3: 4}, "Warm and clear.", Kind.PRACTICE, by=None)
    return study, raters[0], pages_of(study, raters[0], f"clips/{clip.pk}/")


def pages_of(study, rater, *more):
    own = ["", "agreement/", "disputed/", "problems/", "anchors/", "exchange/", "settings/", *more]
    others = ["raters/", f"raters/{rater.pk}/", f"raters/{rater.pk}/exclusion/"]
    return [f"/c/{study.challenge.slug}/{path}" for path in [f"studies/{study.pk}/{page}" for page in own] + others]


@pytest.mark.parametrize("teams", [0, 2])
def test_every_page_works_before_anything_is_rated(teams, member, client_of):
    study = make_study(teams=teams, state=Study.State.DRAFT)
    client = client_of(member(study.challenge))
    assert {client.get(path).status_code for path in pages_of(study, add_rater(study))} == {200}


@pytest.mark.parametrize(("drawing_seconds", "rest"), [(0.01, 15), (2, 200)])
def test_an_open_dashboard_rests_far_longer_than_it_works(drawing_seconds, rest, member, client_of, monkeypatch):
    study, clock = make_study(teams=0), iter([0, drawing_seconds])
    monkeypatch.setattr("annotation.views.dashboard.time", SimpleNamespace(perf_counter=lambda: next(clock)))
    page = client_of(member(study.challenge)).get(f"/c/{study.challenge.slug}/studies/{study.pk}/")
    assert f'hx-trigger="every {rest}s"' in page.text


def test_queries_do_not_grow_with_the_data(member, client_of, monkeypatch):
    # Rows are read in one part, whatever ids and parts earlier tests have left.
    monkeypatch.setattr(kept_rows, "BLOCK", 1 << 30)
    kept_rows.forget_rows()

    def count_queries(items):
        study, _, paths = busy_study(items)
        client, counts = client_of(member(study.challenge)), []
        for path in paths:
            with CaptureQueriesContext(connection) as queries:
                assert client.get(path).status_code == 200
            counts.append(len(queries))
        return counts

    assert count_queries(4) == count_queries(16)


def test_an_organizer_who_hides_teams_finds_no_team_name_on_these_pages(member, client_of):
    study, _, paths = busy_study(8)
    Response.objects.update(content={"replies": ["I am Aurora.", "Basalt speaking."]})
    ProblemReport.objects.update(note="It says that it is Cinder.")
    client = client_of(member(study.challenge))

    def names_shown():
        return {team for path in paths for team in TEAMS if team in client.get(path).text}

    assert names_shown() == set(TEAMS[:4])
    client.post(f"/c/{study.challenge.slug}/raters/join/", {"language": "en", "hide": "on"})
    assert names_shown() == set()
    assert {client.get(path).status_code for path in [*paths, f"/c/{study.challenge.slug}/rate/"]} == {200}
    assert client.get(f"/c/{study.challenge.slug}/leaderboard/").status_code == 403


def test_an_auditor_reads_every_page_and_a_rater_none(member, client_of):
    study, _, paths = busy_study(4)
    auditor, rater = client_of(member(study.challenge, "auditor")), client_of(add_rater(study).user)
    assert {auditor.get(path).status_code for path in paths} == {200}
    assert {rater.get(path).status_code for path in paths} == {403}
    assert auditor.post(paths[-1], {"reason": "no"}).status_code == 403


def test_saving_the_settings_stores_only_wording_that_was_changed(member, client_of):
    study = make_study()
    shown = {field.name: field.value() for field in SettingsForm(study) if field.value() not in (None, False)}
    sent = shown | dict.fromkeys(CHECKS, 3) | {"instructions_en": "Listen.\r\nThen rate.", "ask_consent": "on"}
    client, url = client_of(member(study.challenge)), f"/c/{study.challenge.slug}/studies/{study.pk}/settings/"
    assert "Nothing was saved" in client.post(url, sent | {"trap_percent": 99}).text
    assert client.post(url, sent).status_code == 302
    study.refresh_from_db()
    assert (study.instructions, study.consent_text) == ({"en": "Listen.\nThen rate."}, {})
    assert (study.ask_consent, study.trap_percent, instructions(study, "en")) == (True, 3, "Listen.\nThen rate.")


def test_hours_download_as_a_workbook(member, client_of):
    study, raters = rated_study(items=2)
    answer = client_of(member(study.challenge)).get(f"/c/{study.challenge.slug}/raters/hours.xlsx")
    names = [row[0] for row in openpyxl.load_workbook(io.BytesIO(answer.getvalue())).active.values]
    assert names == ["rater", *(rater.name for rater in raters)]


def test_a_form_cannot_send_the_organizer_to_another_site(member, client_of):
    study = make_study()
    url = f"/c/{study.challenge.slug}/studies/{study.pk}/"
    answer = client_of(member(study.challenge)).post(f"{url}state/", {"state": "paused", "next": "//example.org/"})
    assert answer.url == url


@pytest.mark.browser
@pytest.mark.django_db(transaction=True)
def test_from_a_flag_to_an_exclusion_and_from_a_report_to_a_decision(member, page_of):
    study, careless, paths = busy_study()
    page = page_of(member(study.challenge))
    page.goto(paths[0])
    assert serious_accessibility_findings(page) == []
    page.get_by_role("link", name="Review").click()
    page.get_by_role("link", name="Preview an exclusion").click()
    expect(page.get_by_role("row")).to_have_count(5)
    page.get_by_label("Reason").fill("Random clicks")
    page.get_by_role("button", name="Exclude this rater").click()
    page.get_by_role("link", name="Undo the exclusion").wait_for()
    assert careless.exclusions.get().reason == "Random clicks"

    page.goto(paths[0])
    page.get_by_role("link", name="Listen", exact=True).click()
    page.get_by_text("<b>crackles</b>").wait_for()
    play = "async (audio) => { await audio.play(); return audio.duration; }"
    assert page.get_by_label("Reply", exact=True).evaluate(play) == pytest.approx(4, abs=0.1)
    page.get_by_label("Reason").fill("Plays for me")
    page.get_by_role("button", name="Requeue").click()
    page.goto(paths[0])
    page.get_by_text("Nothing needs your attention.").wait_for()


@pytest.mark.browser
@pytest.mark.django_db(transaction=True)
def test_the_dashboard_refreshes_itself_unless_told_not_to(member, page_of, monkeypatch):
    monkeypatch.setattr("annotation.views.dashboard.REST_RATIO", 0)  # Or a slow machine would outwait the test.
    study, careless, paths = busy_study()
    page = page_of(member(study.challenge))
    page.clock.install()
    page.goto(paths[0])
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.get_by_label("Keep this page up to date").uncheck()
    page.clock.run_for("10:00")
    page.get_by_label("Keep this page up to date").check()
    assert page.url not in requests

    exclude_rater(careless, "random", by=None)
    page.clock.fast_forward("10:00")
    page.get_by_text(f"Look at {careless.name}").wait_for(state="detached")
