import io
import json
import re
import shutil
import zipfile

import pytest
import soundfile
from django.core.files.storage import default_storage
from django.urls import reverse

from challenge.common.problems import InputError
from challenge.domain.challenges import create_challenge, replace_protocol
from challenge.domain.imports import Source, queue_testset
from challenge.domain.team_inputs import inputs_name, write_inputs
from challenge.jobs.execution import run_due_jobs
from challenge.protocol import read_protocol_source
from challenge.readers.intake import reader_for
from tests.fixtures.replay import replayed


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


@replayed
def hand_out_inputs(track2_corpus):
    challenge = create_challenge("Duplex", read_protocol_source("humdial-track2"))
    queue_testset(challenge, Source(track2_corpus / "testset"))
    run_due_jobs()
    write_inputs(challenge, io.BytesIO())
    return challenge


@pytest.fixture
def handed_out(db, track2_corpus):
    """A Track II challenge with no submissions, whose blind test set teams have."""
    return hand_out_inputs(track2_corpus)


def audio_by_blind_name(challenge):
    files = reader_for(challenge.protocol).team_inputs([item.to_data() for item in challenge.items.all()])
    return {file.name: file.sha256 for file in files}


def test_a_corrected_test_set_keeps_the_blind_names_that_teams_have(handed_out, track2_corpus, tmp_path):
    before = audio_by_blind_name(handed_out)
    corrected = shutil.copytree(track2_corpus / "testset", tmp_path / "corrected")
    recording = min(corrected.rglob("clean_*.wav"))
    samples, rate = soundfile.read(recording)
    soundfile.write(recording, samples / 2, rate)
    queue_testset(handed_out, Source(corrected))
    run_due_jobs()
    after = audio_by_blind_name(handed_out)
    assert len(after) == len(before)
    ((new_name, _),) = after.items() - before.items()
    assert new_name not in before


def test_the_protocol_cannot_change_so_that_blind_names_are_lost(handed_out):
    before, source = audio_by_blind_name(handed_out), handed_out.protocol_source
    with pytest.raises(InputError, match="Teams may have the blind test set"):
        replace_protocol(handed_out, source.replace("has_clean = false", "has_clean = true"))
    replace_protocol(handed_out, source + "\n[reading]\nlength_tolerance = 0.5\n")
    assert (handed_out.protocol.reading["length_tolerance"], audio_by_blind_name(handed_out)) == (0.5, before)
