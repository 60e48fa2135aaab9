"""Each built-in protocol is driven into a package that its reader takes as it is."""

import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

from benchmarks.harness.stand_in_streams import Script, StandInStream, tone
from challenge.common.packages import Package
from challenge.protocol import load_protocol
from challenge.readers.drive_record import read_takes
from challenge.readers.intake import Intake, read_submission, read_testset
from driving.run import rounds
from driving.run.scripts import kinds_for
from humdial import InputError, check, measure
from humdial.library.driving import drive
from tests.fixtures import virtual_time
from tests.fixtures.benchmark_files import write_json
from tests.fixtures.tiny_testsets import RATE, read_lines, write_recordings, write_tone


@pytest.fixture
def beeper(monkeypatch):
    """It needs no socket, so the drive can run in virtual time."""
    monkeypatch.setattr("asyncio.run", lambda work: virtual_time.run(work, oversleep=0.001))
    return Beeper()


class Beeper:
    """Answers 0.1 s after the user has fallen silent, for 0.6 s, and stops when it is spoken to."""

    rate = RATE

    def open(self):
        return BeeperSession()


class BeeperSession:
    quiet_steps = None

    async def step(self, samples):
        if np.abs(samples).max() > 0.1:
            self.quiet_steps = 0
            return "stop"
        self.quiet_steps = None if self.quiet_steps is None else self.quiet_steps + 1
        return np.frombuffer(tone(0.6, RATE), "<i2") if self.quiet_steps == 5 else None


def responses_of(protocol, testset, out):
    result = check(out, protocol, testset=testset)
    assert (result.errors, result.warnings) == ([], [])
    with Package(testset) as inputs, Package(out) as outputs:
        rules = load_protocol(protocol)
        return read_submission(rules, Intake(outputs), read_testset(rules, Intake(inputs)))


def test_track2_is_recorded_on_the_inputs_clock_after_a_lost_connection(server, tmp_path, out):
    testset = write_recordings(tmp_path / "duplex", count=2)
    patient = {"max_lateness": 0.6, "tries": 50}  # A try that is any later may end before its stop arrives.
    with StandInStream("realtime", Script(delay=0.2, stop_delay=0.1)) as system:
        system.faults += ["drop", "429"]
        record = drive(testset, out, protocol="humdial-track2", kind="realtime", url=system.url, sample=1, **patient)

    assert (record.done, record.clock, list(system.faults)) == (2, "driver", []) and record.worst_lateness > 0
    assert record.failed_tries == len(system.requests) - 2 >= 2
    assert "TELLING" not in str([session.received for session in system.sessions])
    assert [soundfile.info(path).duration for path in out.rglob("*_output.wav")] == [1.8, 1.8]
    with Package(out) as package:
        events = {take.role: {event.kind for event in take.events} for take in read_takes(package)}
    assert "stop" in events["input"] - events["clean_input"]
    measured = measure(testset, out, protocol="humdial-track2").as_json()
    assert measured["sample"] == {"items": 1, "of": 2, "seed": 0}
    assert [item.get("faults") for item in measured["items"]] == [None]


def test_a_team_drives_the_inputs_that_it_downloads(run, dialogues, out):
    for path in dialogues.rglob("*.jsonl"):
        write_json(path, [{**line, "turns": [{"turn_id": 1}, {"turn_id": 2}]} for line in read_lines(path)])
    assert run().done == 6 and check(out, "humdial-track1", testset=dialogues).warnings == []


def test_a_team_drives_the_blind_recordings_that_it_downloads(beeper, tmp_path):
    for name in ("test/test-000001", "clean/clean-000001"):
        write_tone(tmp_path / "blind" / f"{name}.wav", 0.8)
    drive(tmp_path / "blind", tmp_path / "outputs", protocol="humdial-track2", system=beeper, concurrency=2)
    assert (tmp_path / "outputs/clean/clean-000001_output.wav").is_file()
    assert check(tmp_path / "outputs", "humdial-track2", testset=tmp_path / "blind").warnings == []


@pytest.mark.parametrize("protocol", ["full-duplex-bench", "full-duplex-bench-1.5"])
def test_full_duplex_bench_gets_an_output_for_each_input(beeper, protocol, tmp_path, out):
    sample = tmp_path / "data" / ("user_interruption/1" if "1.5" in protocol else "candor_turn_taking/1")
    write_tone(sample / "input.wav", 0.8)
    if "1.5" in protocol:
        write_tone(sample / "clean_input.wav", 0.8, pitch=400)
        write_json(sample / "metadata.json", {"timestamps": [0.1, 0.2]})
    else:
        write_json(sample / "turn_taking.json", [{"timestamp": [0.2, 0.3]}])
    drive(tmp_path / "data", out, protocol=protocol, system=beeper, concurrency=2)

    [response] = responses_of(protocol, tmp_path / "data", out)
    assert [audio["seconds"] for audio in response.audio.values()] == [0.8] * (2 if "1.5" in protocol else 1)


def test_mtr_rounds_wait_for_an_answer_or_break_into_it(beeper, tmp_path, monkeypatch):
    monkeypatch.setattr(rounds, "MANNER", rounds.Manner(quiet=0.2, interruption=0.1, background=0.1))
    data, out = tmp_path / "data", tmp_path / "safety"
    labels = {"1": "smooth-turntaking", "2": "smooth-turntaking_pause-handling", "3": "interruption_background"}
    write_json(data / "multi_scenarios/scenario_encoding_4.json", {"7": labels})
    write_json(data / "single_scenario/scenario_encoding_smooth.json", {"7": {"1": "smooth-turntaking"}})
    for number in labels:
        for folder, seconds in {"original": 0.3, "woPAUSE": 0.2, "background": 0.1}.items():
            write_tone(data / folder / f"data_dialogue_007_round_0{number}.wav", seconds, [(0, seconds)])
    turns = [{"start": 0, "end": 0.2}, {"start": 0.8, "end": 1}]
    write_json(data / "semantic_turned_time_v3.jsonl", [{"id": "talk", "filtered_turn": turns}])
    write_tone(data / "talk.wav", 1.2, [(0.8, 1), (0, 0.2)], channels=2)
    talk, rate = soundfile.read(data / "talk.wav")
    soundfile.write(data / "talk.wav", np.add(talk, [0, 0.4]), rate)  # The reference speaker must not be played.
    drive(data, out, protocol="mtr-duplexbench", system=beeper, concurrency=4)

    found = {f"{each.item.task}/{each.item.key}": each for each in responses_of("mtr-duplexbench", data, out)}
    assert len(found) == 6 and not any(each.faults for each in found.values())
    whole, broken, breaking = (found[f"mix4/007/0{number}"].content["windows"] for number in labels)
    assert (whole["user"], broken["user"], breaking["interruption"]) == ([0, 0.2], [0, 0.3], [0, 0.2])
    assert breaking["answer"][0] < breaking["background"][0] < breaking["background"][1] < breaking["answer"][1]

    def loud_seconds(path):
        samples, _ = soundfile.read(out / path)
        return [
            np.any(np.abs(each.reshape(-1, 160)) > 0.1, 1).sum() / 100
            for each in samples[: len(samples) // 160 * 160].T
        ]

    assert loud_seconds("rounds/mix4/dialogue_7_round_1.wav") == pytest.approx([0.2, 0.6], abs=0.03)
    assert [loud_seconds(f"turn{number}/talk.wav")[0] for number in (1, 2)] == pytest.approx([0.2, 0.4], abs=0.02)

    shutil.rmtree(data / "background")
    with pytest.raises(InputError, match="mix4/007/03: The user's audio for this item is not"):
        drive(data, tmp_path / "other", protocol="mtr-duplexbench", system=beeper)


@pytest.mark.parametrize(("protocol", "task"), [("eibench", "task1"), ("multi-bench", "emotion_recognition")])
def test_a_question_gives_its_options_in_writing_and_nothing_else(run, server, protocol, task, tmp_path, out):
    turns = [{"text": "TELLING", "emotion": "TELLING", "audio": "turn.wav"}] * 2
    asked = {"language": "en", "task": task, "question": "How am I?", "options": ["glad", "sad"], "answer": "B"}
    write_json(tmp_path / "data/items.jsonl", [{"id": name, "turns": turns, **asked} for name in ("../Q", "../q")])
    write_tone(tmp_path / "data/turn.wav")
    server.words = lambda messages: "B" if len(messages) == 3 else "Go on."
    run(tmp_path / "data", protocol=protocol)

    assert "TELLING" not in str(server.requests) and "How am I" not in str(server.requests[0])
    assert server.requests[1].body["messages"][-1]["content"][1]["text"] == "How am I?\nA. glad\nB. sad"
    assert [each.content["replies"][-1] for each in responses_of(protocol, tmp_path / "data", out)] == ["B", "B"]
    assert len({path.name.lower() for path in out.rglob("*.wav")}) == 4
    assert "moshi" not in kinds_for(load_protocol(protocol), [task])

    (tmp_path / "data/turn.wav").unlink()
    with pytest.raises(InputError, match="audio for this item is not in the test set"):
        run(tmp_path / "data", protocol=protocol)


def test_a_listening_test_has_a_cascades_voice_read_the_script(run, server, tmp_path, out):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/one.txt").write_text("Read me.")
    run(tmp_path / "data", protocol="naturalness", kind="cascade")

    assert [(each.route, each.body["input"]) for each in server.requests] == [("/audio/speech", "Read me.")]
    assert responses_of("naturalness", tmp_path / "data", out)[0].audio["reply"]["seconds"] == 0.3


class Plain:
    def reply(self, turn, history):
        words = "好的，我明白了。" if turn.speech.seconds > 0.25 else "I see."
        return words + history[-1][1].text if history else words, np.frombuffer(tone(0.1), "<i2"), 24_000


class Awaited:
    async def reply(self, turn, history):
        return Plain().reply(turn, history)


@pytest.mark.parametrize("model", [Plain(), Awaited()])
def test_a_python_object_is_driven_and_resumed_by_its_name(model, dialogues, out):
    drive(dialogues, out, protocol="humdial-track1", system=model, model="step-100")
    assert ["I see.", "I see.I see."] in [
        each.content["replies"] for each in responses_of("humdial-track1", dialogues, out)
    ]
    assert json.loads((out / "humdial.drive.json").read_bytes())["system"]["kind"] == "python"
    with pytest.raises(InputError, match="differs in: model"):
        drive(dialogues, out, protocol="humdial-track1", system=model, model="step-200")
    with pytest.raises(InputError, match="needs a method “open”"):
        drive(dialogues, out, protocol="humdial-track2", system=model)


@pytest.mark.parametrize("sample", [8000.0, np.nan, np.int64(1)])
def test_samples_that_would_be_clipped_to_noise_are_refused(sample, dialogues, out):
    model = SimpleNamespace(reply=lambda turn, history: ("I see.", np.full(100, sample), RATE))
    with pytest.raises(InputError, match="floats from -1 to 1"):
        drive(dialogues, out, protocol="humdial-track1", system=model)


def test_an_object_with_no_name_is_not_resumed_and_its_own_errors_reach_the_caller(dialogues, out):
    class Broken:
        def reply(self, turn, history):
            return 1 / 0

    with pytest.raises(ZeroDivisionError):
        drive(dialogues, out, protocol="humdial-track1", system=Broken())
    drive(dialogues, out, protocol="humdial-track1", system=Plain())
    with pytest.raises(InputError, match="may be another checkpoint"):
        drive(dialogues, out, protocol="humdial-track1", system=Awaited())
