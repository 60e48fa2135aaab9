"""Stored files that are lost or damaged, and those that nothing refers to."""

import os
import shutil
import time
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.urls import reverse
from django.utils import timezone

from challenge.domain.challenges import create_challenge
from challenge.domain.imports import Source, queue_submission, queue_testset, submissions
from challenge.domain.unused_files import unused_audio
from challenge.jobs.execution import execute, reclaim_abandoned, run_due_jobs
from challenge.jobs.leases import claim
from challenge.jobs.runs import start_run
from challenge.models import Job, Response
from challenge.protocol import read_protocol_source
from challenge.storage.audio import audio_name
from challenge.storage.files import stored_files
from humdial.domain.damage import find_damage
from judging.models import Measurement
from scoring.domain.releases.freeze import freeze_release
from tests.fixtures.scored import score_everything

HARMS = {
    "lost": lambda path: path.unlink(),
    "truncated": lambda path: path.write_bytes(path.read_bytes()[:-2000]),
    "flipped": lambda path: path.write_bytes(path.read_bytes()[:999] + b"\x55\xaa" + path.read_bytes()[1001:]),
}


@pytest.fixture(autouse=True)
def store(settings, tmp_path):
    settings.MEDIA_ROOT, settings.HUMDIAL_UPLOADS = tmp_path / "store", tmp_path / "uploads"
    return settings.MEDIA_ROOT


@pytest.mark.parametrize("harm", HARMS)
def test_damage_is_never_served_is_named_and_is_mended_by_importing_again(
    harm, store, track1, track1_corpus, humdial, client_of, administrator, tmp_path
):
    response = Response.objects.filter(team__name="Aurora").exclude(audio={}).first()
    role, file = next(iter(response.audio.items()))
    address = reverse("response-audio", args=[track1.slug, response.pk, role])
    HARMS[harm](store / audio_name(file["sha256"]))

    page = client_of(administrator).get(address)
    assert (page.status_code, file["sha256"] in page.text) == (503, False)
    doctor, backup = humdial("doctor"), humdial("backup", "--out", tmp_path / "backup.zip")
    assert (doctor.exit_code, backup.exit_code) == (1, 0)
    for output in (doctor.stdout, backup.stderr):
        assert file["sha256"] in output and "Import the package of Aurora into track-i again." in output

    humdial("import", "submission", "track-i", track1_corpus / "submissions/Aurora.zip", "--team", "Aurora")
    assert (humdial("doctor").exit_code, client_of(administrator).get(address).status_code) == (0, 200)


def test_importing_the_test_set_again_mends_its_audio(store, track1, track1_corpus):
    file = next(iter(track1.items.first().audio.values()))
    HARMS["truncated"](store / audio_name(file["sha256"]))
    assert [damage.remedy for damage in find_damage()] == ["Import the test set of track-i again."]
    queue_testset(track1, Source(track1_corpus / "testset"))
    run_due_jobs()
    assert find_damage() == []


@pytest.mark.parametrize("harm", HARMS)
def test_a_damaged_release_archive_is_found(harm, store, track1):
    score_everything(track1)
    HARMS[harm](store / freeze_release(track1).archive.name)
    assert [damage.owner for damage in find_damage()] == ["release 1 of track-i"]


def test_a_lost_file_holds_up_only_the_responses_that_need_it(store, track2):
    response = Response.objects.filter(team__name="Jumpy").first()
    sha256 = response.audio["output"]["sha256"]
    (store / audio_name(sha256)).unlink()
    start_run(track2, stages=["measure"])
    run_due_jobs()
    unmeasured = set(Response.objects.exclude(pk__in=Measurement.objects.values("response")))
    assert unmeasured == {each for each in Response.objects.all() if sha256 in str(each.audio)}


def with_other_audio(package, copy):
    for path in shutil.copytree(package, copy).rglob("*.wav"):
        path.write_bytes(path.read_bytes()[:-2] + b"\x01\x01")
    return Source(copy)


@pytest.mark.parametrize("kind", ["testset", "submission"])
def test_a_package_that_is_rejected_after_it_was_read_leaves_no_audio(
    kind, track1, track1_corpus, tmp_path, monkeypatch, django_capture_on_commit_callbacks
):
    before = set(stored_files("audio/"))
    with django_capture_on_commit_callbacks(execute=True):
        if kind == "testset":  # it differs from the one that the submissions answer
            queue_testset(track1, with_other_audio(track1_corpus / "testset", tmp_path / "other"))
        else:
            monkeypatch.setattr(submissions, "read_description", lambda intake: intake.report.error("A late fault."))
            package = with_other_audio(track1_corpus / "submissions/Aurora", tmp_path / "other")
            queue_submission(track1.teams.first(), package)
        run_due_jobs(["default"])
    assert Job.objects.get(kind="store.prune").result["files"] > 0
    assert set(stored_files("audio/")) == before


@pytest.mark.postgresql
def test_pruning_waits_for_an_import_and_deletes_only_what_is_unused(store, track1, track1_corpus, humdial):
    before = set(stored_files())
    for name in (audio_name("0" * 64), "cache/kits/old.zip", "cache/kits/new.zip"):
        default_storage.save(name, ContentFile(b"left over"))
    os.utime(store / "cache/kits/old.zip", (0, time.time() - 15 * 24 * 3600))
    assert humdial("prune", "--dry-run").stdout.split() == [audio_name("0" * 64), "cache/kits/old.zip"]

    queue_testset(track1, Source(track1_corpus / "testset"))
    assert "An import is under way" in humdial("prune").stderr
    assert unused_audio() == [audio_name("0" * 64)]
    run_due_jobs()
    assert humdial("prune").stdout == "Deleted 1 audio files and 1 kits.\n"
    assert set(stored_files()) - before == {"cache/kits/new.zip"} and before <= set(stored_files())


def test_a_store_is_not_pruned_by_an_empty_database(db, humdial):
    default_storage.save(audio_name("0" * 64), ContentFile(b"another database's"))
    assert (humdial("prune").exit_code, len(unused_audio())) == (1, 1)


def test_a_killed_import_does_not_come_back_over_the_corrected_test_set(db, track1_corpus, tmp_path):
    challenge = create_challenge("c", read_protocol_source("humdial-track1"))
    corrected = shutil.copytree(track1_corpus / "testset", tmp_path / "corrected")
    file = next(corrected.rglob("*.jsonl"))
    file.write_text("".join(file.read_text().splitlines(keepends=True)[1:]))
    killed = queue_testset(challenge, Source(track1_corpus / "testset"))
    claim(killed)
    second = queue_testset(challenge, Source(corrected))
    claim(second)
    execute(second)

    Job.objects.filter(pk=killed.pk).update(due_at=timezone.now() - timedelta(seconds=1))
    reclaim_abandoned()
    run_due_jobs()
    killed.refresh_from_db()
    assert challenge.items.count() == 17
    assert "Another test set was imported after" in str(killed.report.errors[0])
