"""A drive's jobs, against a stand-in that counts what it is sent."""

import json
import shutil
import sys

import pytest
from filelock import FileLock

from challenge.common.problems import InputError, Report
from challenge.domain.imports import Source, queue_testset
from challenge.domain.teams import add_team
from challenge.jobs.execution import MAX_LOST_LEASES, execute, reclaim_abandoned, run_due_jobs
from challenge.jobs.leases import claim_next
from challenge.models import Job, Response
from driving.domain import drive_jobs
from driving.domain.drives import cancel_drive, pause_drive, resume_drive, start_drive, unused_drive_folders
from driving.domain.systems import remove_system, save_system
from driving.models import Drive, LiveSystem
from humdial.demo.challenges import finish_import
from humdial.demo.corpus import build_track1
from tests.fixtures.live_systems import KEY

pytestmark = pytest.mark.postgresql


@pytest.fixture
def drive(unanswered, chat_system):
    return start_drive(chat_system, add_team(unanswered, "Talker"))


def worked_off(drive):
    run_due_jobs()
    drive.refresh_from_db()
    return drive


def interrupt(monkeypatch, server, action):
    """The server stops answering at the fifth request, and then `action` happens elsewhere."""
    server.faults += ["", "", "", "", "hang"]
    should_stop = drive_jobs._Watch.should_stop

    def watched(watch):
        if len(server.requests) == 5 and not watch.stopped:
            action()
        return should_stop(watch)

    monkeypatch.setattr(drive_jobs, "WATCH_SECONDS", 0)
    monkeypatch.setattr(drive_jobs._Watch, "should_stop", watched)
    execute(claim_next("drive"))
    monkeypatch.undo()


def repeated_requests(server):
    return len(server.requests) - len({json.dumps(request.body) for request in server.requests})


def test_a_drive_ends_as_the_team_s_submission_and_leaves_no_key_or_file(drive, chat_system, chat_server):
    assert start_drive(chat_system, drive.team) == drive
    assert (drive.total, drive.job.queue, drive.seconds_to_send > 30) == (6, "drive", True)
    worked_off(drive)
    assert (drive.state, drive.done, drive.usage["output_tokens"]) == ("done", 6, 20 * len(chat_server.requests))
    assert drive.submission.responses.filter(current=True).count() == 6
    assert (drive.submission.drive["origin"], drive.submission.drive["model"]) == ("server", "stand-in")
    stored = str([*(list(model.objects.values()) for model in (Job, Drive, LiveSystem)), drive.submission.drive])
    assert KEY not in stored
    assert chat_server.url not in str(drive.submission.drive)
    assert not drive.folder.exists()

    sent = len(chat_server.requests)
    Job.objects.filter(kind__startswith="drive").update(state="pending")
    assert (worked_off(drive).state, len(chat_server.requests), drive.team.submissions.count()) == ("done", sent, 1)


def test_a_paused_drive_repeats_only_the_request_that_was_cut_short(drive, chat_server, monkeypatch):
    interrupt(monkeypatch, chat_server, lambda: pause_drive(drive))
    assert (worked_off(drive).state, drive.done, len(chat_server.requests)) == ("paused", 1, 5)
    resume_drive(drive)
    assert (worked_off(drive).state, repeated_requests(chat_server)) == ("done", 1)


def test_a_worker_that_lost_its_lease_stops_and_the_next_goes_on(drive, chat_server, monkeypatch):
    def lose_lease():
        Job.objects.filter(kind="drive").update(due_at=drive.created_at)
        reclaim_abandoned()

    interrupt(monkeypatch, chat_server, lose_lease)
    assert len(chat_server.requests) == 5
    assert (worked_off(drive).state, repeated_requests(chat_server)) == ("done", 1)


@pytest.mark.parametrize(("faults", "left"), [(["", "", "", "401"], 0), (["401"], MAX_LOST_LEASES - 1)])
def test_only_workers_that_died_since_the_last_take_count_against_a_drive(drive, chat_server, faults, left):
    Job.objects.update(lost_leases=MAX_LOST_LEASES - 1)
    chat_server.faults += faults
    assert (worked_off(drive).done, Job.objects.get(kind="drive").lost_leases) == (0 if left else 1, left)


def test_a_drive_waits_for_a_stalled_worker_to_let_go_of_its_folder(drive):
    with FileLock(drive.folder / ".drive" / "lock"):
        execute(claim_next("drive"))
    assert Job.objects.filter(kind="drive", state="pending", attempts=0).update(due_at=drive.created_at) == 1
    assert worked_off(drive).state == "done"


def test_a_worker_without_the_recordings_does_not_pay_for_them_again(drive, chat_server, monkeypatch):
    interrupt(monkeypatch, chat_server, lambda: pause_drive(drive))
    shutil.rmtree(drive.folder)
    resume_drive(drive)
    assert (worked_off(drive).state, len(chat_server.requests)) == ("stopped", 5)
    assert "HUMDIAL_UPLOADS" in str(Report.from_json(drive.problems).errors[0])


def test_cancelling_deletes_the_recordings_and_frees_the_system(drive, chat_system, chat_server, monkeypatch):
    interrupt(monkeypatch, chat_server, lambda: pause_drive(drive))
    assert drive.folder.is_dir()
    assert drive.folder not in unused_drive_folders()
    with pytest.raises(InputError, match="not finished"):
        remove_system(chat_system)
    cancel_drive(drive)
    assert drive.folder in unused_drive_folders()
    remove_system(chat_system)
    assert (worked_off(drive).state, drive.folder.exists(), drive.submission) == ("cancelled", False, None)


def test_a_wrong_key_stops_the_drive_until_it_is_mended(drive, chat_system):
    save_system(chat_system, {"key": "sk-the-wrong-key"})
    assert worked_off(drive).state == "stopped"
    assert "sk-the-wrong-key" not in str([drive.problems, drive.last_problem])
    assert str(Report.from_json(drive.problems).errors[0]).startswith("Talker refused the key")
    save_system(chat_system, {"key": KEY})
    resume_drive(drive)
    assert worked_off(drive).state == "done"


def test_a_refused_take_becomes_a_missing_reply_only_when_an_organizer_says_so(drive, chat_server):
    chat_server.faults += ["", "", "", "flagged"]
    assert (worked_off(drive).state, drive.done, drive.failed, Response.objects.count()) == ("stopped", 5, 1, 0)
    refused = Report.from_json(drive.problems).errors[1].file
    chat_server.faults.append("flagged")
    resume_drive(drive, give_up=True)
    assert (worked_off(drive).state, drive.submission.drive["given_up"]) == ("done", 1)
    assert [each.item.key for each in Response.objects.all() if "missing" in each.faults] == [refused.split("/")[-1]]


def test_replies_to_a_test_set_that_was_replaced_meanwhile_are_not_imported(drive, monkeypatch, tmp_path):
    build_track1(tmp_path, 1, teams=[], seed=2)  # the same ids, with other audio
    drive_testset = drive_jobs.drive_testset

    def drive_then_replace(*arguments, **options):
        record = drive_testset(*arguments, **options)
        finish_import(queue_testset(drive.team.challenge, Source(tmp_path / "testset")))
        return record

    monkeypatch.setattr(drive_jobs, "drive_testset", drive_then_replace)
    assert (worked_off(drive).state, drive.submission, "test set" in str(drive.problems)) == ("stopped", None, True)


def test_a_rejected_import_keeps_what_was_paid_for(drive, chat_server, monkeypatch):
    monkeypatch.setattr("challenge.common.limits.DRIVE_SUMMARY_CHARACTERS", 10)
    assert (worked_off(drive).state, drive.folder.is_dir()) == ("stopped", True)
    monkeypatch.undo()
    resume_drive(drive)
    assert (worked_off(drive).state, repeated_requests(chat_server)) == ("done", 0)


def test_the_operator_s_command_is_run_and_cannot_be_changed_by_anyone_else(unanswered, humdial):
    failing = f"{sys.executable} -c 'import sys; sys.exit(\"No GPU here\")' {{input}} {{output}}"
    assert humdial("system", "Container", "--command", failing).exit_code == 0
    system = LiveSystem.objects.get()
    drive = worked_off(start_drive(system, add_team(unanswered, "Container")))
    assert (drive.state, "No GPU here" in str(drive.problems)) == ("stopped", True)
    system.kind, system.url, system.options = "chat", "http://127.0.0.1:9/v1", {}
    with pytest.raises(InputError, match="Only the operator"):
        save_system(system, {})
    cancel_drive(drive)
    assert (humdial("system", "Container", "--remove").exit_code, LiveSystem.objects.count()) == (0, 0)
