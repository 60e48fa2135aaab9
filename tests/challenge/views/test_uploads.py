import os
import shutil
import zipfile
from pathlib import Path

import pytest
from django.urls import reverse

from challenge.domain.uploads import append_piece
from challenge.jobs.execution import run_due_jobs
from challenge.models import Job, Upload

pytestmark = pytest.mark.browser


@pytest.fixture
def page(challenge, member, page_of):
    page = page_of(member(challenge))
    page.goto(reverse("testset", args=[challenge.slug]))
    return page


def press_import(page):
    page.get_by_role("button", name="Import", exact=True).click()


def received_file(page):
    page.wait_for_url("**/imports/*/")
    return Path(Job.objects.get(kind="import.testset").payload["path"])


def test_a_picked_folder_arrives_as_a_sound_zip_and_the_report_follows(page, track1_corpus, tmp_path):
    folder = shutil.copytree(track1_corpus / "testset", tmp_path / "测试集")
    page.get_by_label("Choose a folder").set_input_files(folder)
    press_import(page)
    with zipfile.ZipFile(received_file(page)) as archive:
        arrived = {name: archive.read(name) for name in archive.namelist()}
    files = [file for file in folder.rglob("*") if file.is_file()]
    assert arrived == {file.relative_to(tmp_path).as_posix(): file.read_bytes() for file in files}
    run_due_jobs()
    page.get_by_text("Imported 18 items.").wait_for()


def test_an_upload_survives_a_lost_answer_a_dropped_connection_and_a_reload(page, tmp_path):
    package = tmp_path / "large.zip"
    package.write_bytes(os.urandom(5 * 2**20))
    offsets = []

    def unreliable(route):
        offsets.append(int(route.request.headers["upload-offset"]))
        if len(offsets) == 1:
            with package.open("rb") as content:
                append_piece(Upload.objects.get(), 0, content, 2**20)
        if len(offsets) == 2:
            route.continue_()
        else:
            route.abort()

    page.route("**/uploads/*/", unreliable)
    page.get_by_label("Choose a ZIP").set_input_files(package)
    press_import(page)
    while len(offsets) < 3:
        page.wait_for_event("requestfailed")
    page.get_by_text("The connection dropped").wait_for()
    assert (offsets[:3], Upload.objects.get().received) == ([0, 0, 2**20], 2**20)

    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    page.unroute("**/uploads/*/")
    page.get_by_label("Choose a ZIP").set_input_files(package)
    with page.expect_request(lambda request: request.method == "PATCH") as first:
        press_import(page)
    assert first.value.headers["upload-offset"] == str(2**20)
    assert received_file(page).read_bytes() == package.read_bytes()


def test_a_refusal_is_shown_and_the_form_can_be_used_again(page):
    page.get_by_label("Choose a ZIP").set_input_files(
        {"name": "empty.zip", "mimeType": "application/zip", "buffer": b""}
    )
    press_import(page)
    page.get_by_text("empty.zip: This file is empty.").wait_for()
    assert page.get_by_role("button", name="Import", exact=True).is_enabled()
