import os

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from playwright.sync_api import expect

from challenge.jobs.execution import run_due_jobs
from tests.fixtures.browser import serious_accessibility_findings
from tests.fixtures.exchange import correct_first_reply, counted
from tests.fixtures.studies import D3, make_study

TABLE = "Person,Stimme,Satz,Urteil,lead_time\nAnn,Aurora,en-dialogue-0,4,7.5\nAnn,Basalt,en-dialogue-0,-99,3.25\n"


@pytest.fixture
def study(db, settings, tmp_path):
    settings.HUMDIAL_UPLOADS = tmp_path
    return make_study(teams=2, items=2)


def address(study):
    return f"/c/{study.challenge.slug}/studies/{study.pk}/exchange/"


@pytest.mark.parametrize(("language", "phone"), [("en", False), ("zh", True)])
def test_an_organizer_says_which_column_is_which(page_of, study, member, language, phone):
    correct_first_reply(study)
    page = page_of(member(study.challenge), language=language, phone=phone)
    page.goto(address(study))
    page.set_input_files("#files", {"name": "test.csv", "mimeType": "text/csv", "buffer": TABLE.encode()})
    page.click("[name=preview]")
    for heading, use in {"Person": "rater", "Stimme": "system", "Satz": "item", "Urteil": f"score:{D3}"}.items():
        page.get_by_label(heading).select_option(use)
    page.click("[name=confirm]")
    expect(page.locator("main")).to_contain_text("test.csv:3")
    assert serious_accessibility_findings(page) == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    if folder := os.environ.get("HUMDIAL_TEST_SCREENSHOTS"):
        page.screenshot(path=f"{folder}/preview-{language}.png", full_page=True)

    page.fill("#missing", "-99")
    page.select_option("[name=version]", "Aurora=2")
    page.click("[name=confirm]")
    page.wait_for_url(f"**{address(study)}")
    run_due_jobs()
    assert counted(study) == [("Aurora", "en-dialogue-0", 4)]
    page.reload()
    expect(page.locator("main")).to_contain_text("rater = Person")


def test_a_preview_stores_nothing_and_imports_once(study, member, client_of, tmp_path):
    client = client_of(member(study.challenge))
    table = f"rater,system,item,{D3}\nAnn,Aurora,en-dialogue-0,4".encode()
    preview = client.post(address(study), {"preview": "", "files": SimpleUploadedFile("r.csv", table)}).url
    assert "Scores ready to import: 1. New raters: 1." in client.get(preview).text
    assert "Scores ready" not in client_of(member(study.challenge, "auditor")).get(preview).text
    assert not study.challenge.raters.exists()

    client.post(preview, {"confirm": ""})
    assert "imported already" in client.post(preview, {"confirm": ""}, follow=True).text
    assert study.challenge.jobs.filter(kind="import-ratings").count() == 1


def test_a_preview_opens_only_its_own_upload(study, member, client_of):
    client = client_of(member(study.challenge))
    preview = client.post(address(study), {"preview": "", "files": SimpleUploadedFile("r.csv", TABLE.encode())}).url
    assert "no longer kept" in client_of(member(study.challenge)).get(preview, follow=True).text
    assert "no longer kept" in client.get(f"{address(study)}?preview=nonsense", follow=True).text
