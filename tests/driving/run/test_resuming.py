"""Failures, limits, samples and second runs."""

import json
import os
import subprocess
import sys
import time
from collections import Counter

import pytest

from benchmarks.harness.stand_in_chat import StandInChat
from benchmarks.installation import wait_for
from challenge.common.packages import Package
from challenge.protocol import load_protocol
from challenge.readers.intake import Intake, ItemId, read_submission, read_testset
from driving.run.drive import drive_testset
from driving.run.plan import DriveOptions, Inputs
from driving.run.sampling import in_sampling_order
from humdial import InputError, check
from humdial.library.driving import open_system
from tests.fixtures.tiny_testsets import KEY, all_bytes, read_lines, write_dialogues, write_tone

TRACK1 = load_protocol("humdial-track1")


def test_after_kill_9_only_the_turn_in_flight_is_paid_for_again(run, server, dialogues, out):
    server.faults += ["", "", "", "hang"]
    system = ["--kind", "chat", "--url", server.url, "--model", "stand-in", "--concurrency", "1"]
    command = [sys.executable, "-m", "humdial", "drive", dialogues, out, "--protocol", "humdial-track1", *system]
    with subprocess.Popen(command, env={**os.environ, "DJANGO_SETTINGS_MODULE": "humdial.settings"}) as process:
        try:
            while len(server.requests) < 4:
                assert process.poll() is None
                time.sleep(0.02)
            with pytest.raises(InputError, match="Another drive is writing"):
                run()
        finally:
            process.kill()
    assert "unfinished" in str(check(out, TRACK1).errors[0])

    assert run().is_complete
    assert len(server.requests) == 12 + 1 and server.requests[4].body == server.requests[3].body
    assert check(out, TRACK1, testset=dialogues).warnings == []
    written = all_bytes(out)
    assert run().is_complete and len(server.requests) == 13 and all_bytes(out) == written


def test_a_failed_item_is_left_out_and_blocks_the_package_until_it_is_mended_or_given_up(
    humdial, server, dialogues, out
):
    system = ["--protocol", "humdial-track1", "--kind", "chat", "--url", server.url, "--model", "stand-in"]
    command = ["drive", dialogues, out, *system, "--concurrency", "1", "--tries", "2"]
    server.faults += ["", "", "", "500", "500"]
    failed = humdial(*command)

    assert failed.exit_code == 1 and "1 takes failed" in failed.stderr and "told to fail for [key]" in failed.stderr
    assert KEY.encode() not in all_bytes(out)
    assert sum(len(read_lines(path)) for path in out.rglob("*.jsonl")) == 5
    assert "unfinished" in str(check(out, TRACK1, testset=dialogues).errors[0])

    server.faults += ["flagged"]
    assert humdial(*command, "--give-up").exit_code == 1
    result = check(out, TRACK1, testset=dialogues)
    assert result.accepted and "gave up on 1 items" in str(result.warnings[0])

    before = len(server.requests)
    mended = humdial(*command, "--json")
    assert (mended.exit_code, json.loads(mended.stdout)["failures"], len(server.requests)) == (0, [], before + 1)
    assert check(out, TRACK1, testset=dialogues).warnings == []


def test_a_broken_system_fails_its_trial_before_the_rest_is_sent(run, server):
    server.faults += ["500"] * 100
    with pytest.raises(InputError, match="fails on one item after another"):
        run(concurrency=4)
    assert (len(server.requests), server.most_in_flight) == (9, 1)


def test_an_item_that_failed_the_trial_gets_its_tries_later(run, server):
    server.faults += ["500"] * 3
    assert run().is_complete


def test_a_server_that_is_not_running_stops_the_drive_and_the_folder_stays_free(run):
    with StandInChat() as stopped:
        pass
    with pytest.raises(InputError, match="Cannot reach"):
        run(url=stopped.url)
    assert run().is_complete


def test_sessions_run_at_once_and_fall_back_to_what_the_server_allows(run, server, tmp_path):
    def hold_until_three_overlap(seconds):
        wait_for(lambda: len(server.requests) <= 2 or server.most_in_flight > 2)  # The first two are the trial's.
        time.sleep(seconds)

    server.most, server.delay, server.closing.wait = 2, 0.03, hold_until_three_overlap
    record = run(write_dialogues(tmp_path / "larger", count=2), concurrency=8, tries=20)
    assert record.is_complete and 0 < record.failed_tries < 40 and server.most_in_flight > 2


def test_the_time_that_the_server_names_is_waited(run, server):
    server.retry_after = "0.3"
    server.faults += ["429"]
    run(sample=1)
    assert server.requests[1].at - server.requests[0].at >= 0.3


def test_a_folder_is_resumed_only_with_its_own_system_and_test_set(run, server, dialogues, out):
    run(sample=2)
    for settings, words in [({"voice": "other"}, "differs in: voice"), ({"sample": 1}, "outside this sample")]:
        with pytest.raises(InputError, match=words):
            run(**settings)
    assert run(sample=2, timeout=5, concurrency=3).is_complete and len(server.requests) == 4

    next(out.rglob("*_response.wav")).unlink()
    assert run(sample=2).is_complete and len(server.requests) == 6
    write_tone(dialogues / "en/d1_en_0_1.wav", pitch=999)
    with pytest.raises(InputError, match="differs in: test set"):
        run(sample=2)


def test_a_damaged_record_is_refused_with_the_key_that_is_wrong(run, out):
    record = run(sample=1).model_dump() | {"takes": "n/a"}
    (out / "humdial.drive.json").write_text(json.dumps(record))
    assert "takes: this value is not allowed (Input should be a whole" in str(check(out, TRACK1).errors[-1])


def test_a_folder_with_other_files_is_left_alone(run, out):
    write_tone(out / "mine.wav")
    with pytest.raises(InputError, match="holds other files"):
        run()
    assert [path.name for path in out.iterdir()] == ["mine.wav"]


def test_a_sample_is_never_taken_for_the_whole_and_can_grow_into_it(run, server, dialogues, out):
    assert len(run(sample=2).sample.items) == 2
    [warning] = check(out, TRACK1, testset=dialogues).warnings
    assert "2 of the test set's 6 items" in str(warning)
    with Package(dialogues) as testset, Package(out) as package:
        items = read_testset(TRACK1, Intake(testset))
        as_sample = read_submission(TRACK1, Intake(package, options={"sample": True}), items)
        as_whole = read_submission(TRACK1, intake := Intake(package), items)
    assert [each.faults for each in as_sample] == [[], []]
    assert sum(bool(each.faults) for each in as_whole) == 4 and intake.report.warnings == [warning]

    assert run().sample is None and len(server.requests) == 12
    assert check(out, TRACK1, testset=dialogues).warnings == []


def test_a_sample_has_every_stratum_in_proportion_whatever_the_order_of_the_items():
    sizes = {("en", "a"): 300, ("zh", "a"): 100, ("en", "b"): 4}
    ids = [ItemId(*stratum, str(number)) for stratum, size in sizes.items() for number in range(size)]
    order = in_sampling_order(ids, 1)

    assert {item[:2] for item in order[:3]} == set(sizes)
    assert Counter(item[:2] for item in order[:41]) == {("en", "a"): 30, ("zh", "a"): 10, ("en", "b"): 1}
    assert order == in_sampling_order(reversed(ids), 1) and order[:41] != in_sampling_order(ids, 2)[:41]


def test_a_job_sees_progress_and_can_stop_the_drive(server, dialogues, out):
    server.faults += ["", "", "", "", "hang"]
    seen = []
    with Package(dialogues) as package:
        inputs = Inputs(TRACK1, read_testset(TRACK1, intake := Intake(package)), intake.open_audio)
        system = open_system(TRACK1, kind="chat", url=server.url, model="stand-in")
        stopped = drive_testset(
            inputs, system, out, DriveOptions(1), on_progress=seen.append, should_stop=lambda: len(server.requests) == 5
        )
        assert (stopped.done, stopped.is_complete, stopped.failures) == (2, False, [])
        assert drive_testset(inputs, system, out, on_progress=seen.append).is_complete
    assert (seen[0].total, seen[0].seconds_to_send, seen[0].is_trial) == (6, pytest.approx(3), True)
    assert (seen[-1].done, seen[-1].seconds_left, seen[-1].usage["output_tokens"]) == (6, 0, 240)
