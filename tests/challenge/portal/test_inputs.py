import io
import json
import re
import zipfile

from django.core.files.storage import default_storage
from django.urls import reverse

from challenge.jobs.execution import run_due_jobs
from challenge.portal.inputs import inputs_name


def download(client, challenge, **headers):
    url = reverse("inputs-download", args=[challenge.slug])
    client.get(url).getvalue()
    run_due_jobs()
    return client.get(url, headers=headers)


def test_track1_inputs_hold_the_audio_but_no_texts_or_emotions(challenge, competing):
    archive = zipfile.ZipFile(io.BytesIO(download(competing, challenge).getvalue()))
    lines = [line for name in archive.namelist() if name.endswith(".jsonl") for line in archive.read(name).splitlines()]
    turns = [turn for line in lines for turn in json.loads(line)["turns"]]
    assert len(lines) == challenge.items.count()
    assert {key for turn in turns for key in turn} == {"turn_id", "input_audio"}
    assert sum(name.endswith(".wav") for name in archive.namelist()) == len(turns)


def test_track2_inputs_are_in_the_blind_layout(track2, member, client_of):
    client = client_of(member(track2, "team", team=track2.teams.first()))
    entries = zipfile.ZipFile(io.BytesIO(download(client, track2).getvalue())).infolist()
    assert all(re.search(r"(test/test|clean/clean)-\d{6}\.wav$", entry.filename) for entry in entries)
    assert sum("test-" in entry.filename for entry in entries) == track2.items.count()
    assert len({entry.date_time for entry in entries}) == 1


def test_a_broken_download_goes_on_unless_the_archive_has_changed(challenge, competing):
    whole = download(competing, challenge)
    content = whole.getvalue()
    rest = download(competing, challenge, range="bytes=1000-", if_range=whole["ETag"])
    assert (rest.status_code, int(rest["Content-Length"])) == (206, len(content) - 1000)
    assert rest.getvalue() == content[1000:]
    assert download(competing, challenge, range="bytes=1000-", if_range='"older"').getvalue() == content
    assert download(competing, challenge, range=f"bytes={len(content)}-").status_code == 416


def test_the_portal_offers_the_inputs_once_they_are_packed(challenge, competing):
    default_storage.delete(inputs_name(challenge))
    url = reverse("portal", args=[challenge.slug])
    assert "Packing the archive" in competing.get(url).text
    run_due_jobs()
    assert "Download the ZIP" in competing.get(url).text


def test_the_offline_check_says_what_the_portal_says(challenge, team, competing, hand_in, package, humdial, tmp_path):
    (tmp_path / "inputs.zip").write_bytes(download(competing, challenge).getvalue())
    (tmp_path / "Cinder.zip").write_bytes(package("Cinder").read())
    hand_in(package("Cinder"))
    output = humdial(
        "check", tmp_path / "Cinder.zip", "--protocol", "humdial-track1", "--testset", tmp_path / "inputs.zip"
    ).output
    assert team.submission.report.warnings
    assert [str(problem) for problem in team.submission.report.problems if str(problem) not in output] == []
