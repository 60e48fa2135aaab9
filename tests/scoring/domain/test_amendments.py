import pytest
from django.urls import reverse
from playwright.sync_api import expect
from rest_framework.test import APIClient

from challenge.domain.challenges import replace_protocol
from challenge.jobs.execution import run_due_jobs
from challenge.jobs.runs import start_run
from challenge.ui.tags.text import say
from humdial.domain.tokens import issue_token
from judging.domain.verdicts import counting_verdicts
from judging.models import Measurement
from scoring.domain.amendments import preview_amendment
from scoring.domain.duplex.delay_anchors import read_anchors, write_anchors
from scoring.domain.evidence import compute_results
from tests.fixtures.browser import serious_accessibility_findings
from tests.fixtures.forms import hidden_inputs
from tests.fixtures.scored import rate_everything, score_everything

URL = "/c/track-i/settings/protocol/edit/"


@pytest.fixture
def organizing(track1, member, client_of):
    return client_of(member(track1))


def reweighted(challenge):
    """A tenth of the final moves from the first component to the last."""
    head, _, tail = challenge.protocol_source.replace("weight = 0.2", "weight = 0.1", 1).rpartition("weight = 0.25")
    return f"{head}weight = 0.35{tail}"


def standings(challenge):
    challenge.refresh_from_db()
    return {each.team: (each.final, each.rank) for each in compute_results(challenge, intervals=False).standings}


def sides(amendment):
    return [
        {each.team: (getattr(each, side).final, getattr(each, side).rank) for each in amendment.teams}
        for side in ("before", "after")
    ]


def test_a_rubric_edit_shows_its_effect_and_saves_only_when_confirmed(track1, organizing, stand_in, run_judge):
    run_judge(track1)
    rate_everything(track1)
    source, before, verdicts = track1.protocol_source, standings(track1), len(counting_verdicts(track1))
    edited = source.replace("5 has no fault", "5 is flawless")

    preview = organizing.post(URL, {**hidden_inputs(organizing.get(URL)), "source": edited})
    assert (standings(track1), track1.protocol_source) == (before, source)
    assert not track1.log.filter(action="protocol.changed").exists()

    assert organizing.post(URL, {**hidden_inputs(preview), "confirmed": ""}).status_code == 302
    after = standings(track1)
    lost = verdicts - len(counting_verdicts(track1))
    assert track1.protocol_source == edited
    assert lost > 0
    assert f"Verdicts taken out of force: {lost}." in preview.text
    assert sides(preview.context["amendment"]) == [before, after] != [before, before]
    assert preview_amendment(track1, source).verdicts_back_in_force == lost


def test_the_log_has_the_old_and_the_new_value(track1):
    replace_protocol(track1, track1.protocol_source.replace("ratings_per_clip = 3", "ratings_per_clip = 5"))
    assert say(track1.log.first().message) == "Changed the protocol.\nratings_per_clip: from “3” to “5”."


def test_ratings_given_under_another_wording_are_counted(track1):
    rate_everything(track1)
    dimension = track1.protocol.dimensions_of(scored_by="raters")[0]
    amendment = preview_amendment(track1, track1.protocol_source.replace(dimension.question.pick(), "Well?"))
    assert amendment.ratings_under_old_rubric == track1.studies.get().ratings.filter(dimension=dimension.key).count()
    assert len(amendment.effects) == 1


def test_other_scorer_options_take_measurements_out_of_force(track2):
    start_run(track2, stages=["measure"])
    run_due_jobs()
    edited = track2.protocol_source.replace("latencies = true", "latencies = false")
    amendment = preview_amendment(track2, edited)
    assert not Measurement.objects.filter(current=False).exists()
    replace_protocol(track2, edited)
    assert amendment.measurements_out_of_force == Measurement.objects.filter(current=False).count() > 0


@pytest.mark.parametrize("button", [{}, {"confirmed": ""}])
def test_an_editor_or_a_preview_opened_earlier_reverts_nothing(track1, organizing, button):
    source = track1.protocol_source
    earlier = hidden_inputs(organizing.get(URL))
    replace_protocol(track1, theirs := source.replace("ratings_per_clip = 3", "ratings_per_clip = 5"))
    refused = organizing.post(URL, {**earlier, "source": f"# mine\n{source}", **button})
    track1.refresh_from_db()
    assert track1.protocol_source == theirs
    assert "from “ratings_per_clip = 3” to “ratings_per_clip = 5”" in refused.text
    assert refused.context["form"]["source"].value().startswith("# mine")


def test_an_organizer_who_stays_blind_sees_no_team(track1, member, client_of):
    score_everything(track1)
    preview = client_of(member(track1, hides_teams=True)).post(URL, {"source": reweighted(track1)})
    assert "Figures on the leaderboard change." in preview.text
    assert "Aurora" not in preview.text


def test_saving_never_leads_off_the_site(track1, organizing):
    saved = organizing.post(URL, {"source": track1.protocol_source, "back": "//elsewhere.example/"})
    assert saved.url == reverse("protocol", args=[track1.slug])


def test_the_api_previews_and_refuses_a_stale_change_only_when_given_a_version(track1, member):
    score_everything(track1)
    api = APIClient(headers={"Authorization": f"Bearer {issue_token(member(track1), 'Tests')}"})
    base, body = "/api/v1/challenges/track-i/", {"protocol_source": reweighted(track1)}
    assert api.get(base + "protocol/").json() == {"protocol_source": track1.protocol_source}
    preview = api.post(base + "protocol/preview/", body, format="json")

    renamed = api.patch(base, {"name": "Renamed"}, format="json")
    refused = api.patch(base, body, format="json", headers={"If-Match": preview["ETag"]})
    assert (renamed.status_code, refused.status_code, refused.json()["error"]["code"]) == (200, 412, "changed")
    teams = preview.json()["teams"]
    assert standings(track1) == {row["team"]: (row["before"]["final"], row["before"]["rank"]) for row in teams}
    assert api.patch(base, body, format="json", headers={"If-Match": renamed["ETag"]}).status_code == 200
    assert standings(track1) == {row["team"]: (row["after"]["final"], row["after"]["rank"]) for row in teams}
    assert teams[0]["before"] != teams[0]["after"]


def test_in_the_browser_lines_are_numbered_and_a_change_goes_through_its_preview(track1, member, page_of):
    score_everything(track1)
    edited = reweighted(track1)
    page = page_of(member(track1))
    page.goto(URL)
    editor = page.get_by_label("Protocol (TOML)")
    editor.fill("format = 1\nname = \n")
    page.get_by_role("button", name="Check and save").click()
    expect(page.get_by_role("alert").first).to_contain_text("Line 2: This is not valid TOML")

    # `fill` takes Chromium seconds for so many lines.
    editor.evaluate("(box, text) => { box.value = text; box.dispatchEvent(new Event('input')); }", edited)
    expect(page.locator(".line-numbers > div")).to_have_count(edited.count("\n") + 1)
    heights = [each.evaluate("box => box.scrollHeight") for each in (editor, page.locator(".line-numbers"))]
    assert heights[0] == pytest.approx(heights[1], abs=1)
    page.get_by_role("button", name="Check and save").click()
    assert serious_accessibility_findings(page) == []
    page.get_by_role("button", name="Edit the text").click()
    expect(editor).to_have_value(edited)
    page.get_by_role("button", name="Check and save").click()
    page.get_by_role("button", name="Save the change").click()
    expect(page.get_by_text("The protocol is saved.")).to_be_visible()
    track1.refresh_from_db()
    assert track1.protocol_source == edited


def test_the_preview_writes_a_duplex_final_as_the_leaderboard_does_whatever_the_decimals(measured):
    source = write_anchors(measured.protocol_source, read_anchors("2026")).replace("decimals = 1", "decimals = 3")
    outcomes = [team.after for team in preview_amendment(measured, source).teams]
    assert [outcome.shown for outcome in outcomes] == [f"{outcome.final:.1f}" for outcome in outcomes]
