from annotation.models import Study
from challenge.domain.teams import set_team_status
from humdial.domain.checklist import build_checklist
from judging.models import Verdict
from scoring.domain.releases.freeze import freeze_release
from scoring.domain.releases.publication import publish_release
from tests.fixtures.releases import files_of


def test_a_note_is_corrected_by_addenda_that_every_reader_sees(scored, member, client, client_of, humdial):
    release = freeze_release(scored, note="Final reslts")
    publish_release(release)
    archive, organizer = files_of(release), client_of(member(scored))
    page, api = release.get_absolute_url(), f"/api/v1/challenges/{scored.slug}/releases/1/"

    for _ in range(2):
        assert organizer.post(page, {"text": "Read <b>results</b>"}).status_code == 302
    assert organizer.post(f"{api}addenda/", {"text": "Thanks, Rosa Thorn"}).status_code == 201
    assert humdial("addendum", "Track I", "From the command line", "--release", 1).exit_code == 0
    assert "from 1 to 2000 characters" in humdial("addendum", "Track I", " ", "--release", 1).stderr
    auditor = client_of(member(scored, "auditor"))
    assert [auditor.post(url, {"text": "No"}).status_code for url in (page, f"{api}addenda/")] == [403, 403]

    rosa = f"rater-{scored.raters.get(name='Rosa Thorn').pk:03}"
    found = organizer.get(api).json()
    texts = ["Read <b>results</b>", f"Thanks, {rosa}", "From the command line"]
    assert (found["note"], [each["text"] for each in found["addenda"]]) == ("Final reslts", texts)
    assert (found["audience"], files_of(release)) == ("public", archive)
    assert scored.log.filter(action="release.addendum").count() == 3
    team = client_of(member(scored, "team", team=scored.teams.first()))
    pages = [client.get(f"/public/{scored.slug}/"), team.get(f"/c/{scored.slug}/scores/")]
    for seen in [*pages, organizer.get(page), organizer.get(f"/c/{scored.slug}/releases/")]:
        assert "Final reslts" in seen.text
        assert "Read &lt;b&gt;results" in seen.text


def test_organizers_are_told_of_a_stale_public_page_and_of_open_rating(scored, member, client_of):
    organizer = client_of(member(scored))

    def told(text):
        overview, releases = (text in organizer.get(f"/c/{scored.slug}/{page}").text for page in ("", "releases/"))
        assert overview == releases
        return overview

    def done():
        return [step.done for step in build_checklist(scored)[-2:]]

    publish_release(freeze_release(scored))
    Verdict.objects.update(comment="This moves no figure")
    assert (told("out of date"), told("Rating is still open"), done()) == (False, False, [True, True])

    set_team_status(scored.teams.get(name="Cinder"), "late")
    assert (told("Freeze and publish a new release"), done()) == (True, [False, False])
    second = freeze_release(scored)
    assert (told("it shows release 1. Publish release 2."), done()) == (True, [True, False])
    listed = organizer.get(f"/api/v1/challenges/{scored.slug}/releases/").json()["results"]
    assert [release["out_of_date"] for release in listed] == [False, True]

    publish_release(second)
    scored.studies.update(state=Study.State.OPEN)
    assert (told("out of date"), told("Rating is still open")) == (False, True)
