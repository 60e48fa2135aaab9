import pytest

from annotation.domain.panel.raters import exclude_rater
from benchmarks.harness.chromium import PHONE
from challenge.domain.teams import set_team_status
from challenge.jobs.execution import run_due_jobs
from scoring.domain.releases.freeze import freeze_release
from scoring.domain.releases.publication import publish_release
from tests.fixtures.browser import serious_accessibility_findings
from tests.fixtures.scored import judge_everything


def test_nothing_is_seen_before_it_is_published_or_after_it_is_withdrawn(scored, client, member, client_of):
    cinder = client_of(member(scored, "team", team=scored.teams.get(name="Cinder")))
    public, own = f"/public/{scored.slug}/", f"/c/{scored.slug}/scores/"
    release = freeze_release(scored)

    def seen():
        pages = [client.get(public), client.get(f"{public}1/archive.zip"), cinder.get(f"{own}feedback.html")]
        return [page.status_code == 200 for page in pages] + ["About Cinder" in cinder.get(own).text]

    assert seen() == [False, False, False, False]
    publish_release(release, "teams", offer_archive=True)
    assert seen() == [False, False, True, True]
    assert [name for name in ("Aurora", "Basalt") if name in cinder.get(own).text] == []
    publish_release(release, "public")
    assert seen() == [True, False, True, True]
    publish_release(release, "public", offer_archive=True)
    assert seen() == [True, True, True, True]
    assert client.post(public).status_code == 405
    assert cinder.get(f"/c/{scored.slug}/releases/1/archive.zip").status_code == 403
    publish_release(release, "organizers")
    assert seen() == [False, False, False, False]


def test_the_public_page_skips_releases_that_were_not_published(scored, client):
    publish_release(freeze_release(scored))
    set_team_status(scored.teams.get(name="Cinder"), "late", reason="A private reason")
    freeze_release(scored, note="A private draft")
    set_team_status(scored.teams.get(name="Basalt"), "unranked")
    publish_release(freeze_release(scored, note="A correction"))

    page = client.get(f"/public/{scored.slug}/").text
    assert "What changed since release 1" in page
    assert "A correction" in page
    assert "Simulated data" in page
    assert "A private" not in page
    assert f"/c/{scored.slug}/" not in page
    assert client.get(f"/public/{scored.slug}/2/").status_code == 404
    assert "A later release replaces this one" in client.get(f"/public/{scored.slug}/1/").text


def test_organizers_are_warned_of_showing_scores_to_teams_that_still_compete(
    scored, member, client_of, humdial, tmp_path
):
    member(scored, "team", team=scored.teams.first())
    result = humdial("release", "Track I", "--out", tmp_path / "release.zip", "--publish", "teams")
    page = client_of(member(scored)).get(f"/c/{scored.slug}/releases/1/")
    assert all("Teams that can still hand in a package: 1." in text for text in (result.stderr, page.text))


def test_the_form_asks_for_a_reason_while_scores_are_outstanding(track1, member, client_of):
    judge_everything(track1)
    client, address = client_of(member(track1)), f"/c/{track1.slug}/releases/"
    assert "This field is required" in client.post(address).text
    waiting = client.post(address, {"accept_unscored": "An early look"}).url
    run_due_jobs()
    assert "An early look" in client.get(waiting, follow=True).text
    assert client_of(member(track1, "auditor")).post(f"{address}1/", {"audience": "public"}).status_code == 403


@pytest.mark.browser
def test_an_organizer_freezes_verifies_and_publishes(transactional_db, scored, member, page_of):
    page = page_of(member(scored))
    page.goto(f"/c/{scored.slug}/releases/")
    page.get_by_label("Note").fill("Final results")
    page.get_by_role("button", name="Freeze a release").click()
    page.wait_for_url("**/freezing/**")
    run_due_jobs()
    page.get_by_role("button", name="Verify now").click()
    page.get_by_text("Verified: all").wait_for()
    page.get_by_label("Public", exact=True).check()
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Public page").wait_for()
    with page.expect_download() as download:
        page.get_by_role("link", name="Markdown").click()
    assert download.value.suggested_filename == f"{scored.slug}-release-1-results.md"
    assert "| Aurora | 4.50 |" in download.value.path().read_text(encoding="utf-8")
    page.get_by_text("Preparing the file").wait_for(state="hidden")
    page.get_by_text("Correct the note").click()
    page.get_by_label("Addendum").fill("Cinder came after the deadline.")
    page.get_by_role("button", name="Add the addendum").click()
    page.get_by_text("Added the addendum.").wait_for()
    assert serious_accessibility_findings(page) == []

    set_team_status(scored.teams.get(name="Cinder"), "late")
    scored.teams.filter(name="Basalt").update(name="Basalt_Spoken_Dialogue_Research_Laboratory_2026")
    exclude_rater(scored.raters.get(name="Rosa Thorn"), "Too generous", by=None)
    publish_release(freeze_release(scored))
    visitor = page_of(language="zh", phone=True)
    visitor.goto(f"/public/{scored.slug}/")
    assert "4.38" in visitor.get_by_role("row", name="Aurora").first.inner_text()
    cause = visitor.get_by_text("队伍已更名").bounding_box()
    assert cause["x"] + cause["width"] <= PHONE["viewport"]["width"]
    assert serious_accessibility_findings(visitor) == []
