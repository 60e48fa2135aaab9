import csv
import io
import json
import shutil

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

import humdial
from benchmarks.speech_edges import Room, breath, recorded, white
from challenge.common.packages import Package
from challenge.protocol import load_protocol
from challenge.readers.intake import Intake, read_testset
from humdial.cli import main
from humdial.demo.corpus.lines import samples_of

TRACK1, TRACK2 = "humdial-track1", "humdial-track2"
HEADER = ["item", "language", "task", "line", "speaker", "text", "emotion", "split"]
VOICES = ["en-user-backchannel", "en-user-wait", "zh-user-backchannel"]


def length_of(line):
    return len(samples_of(VOICES[(int(line) - 1) % 3], 16000)) / 16000


class Studio:
    """A table of lines, and a recording of each with noise before and after it."""

    def __init__(self, folder):
        self.table, self.recordings, self.out = folder / "lines.csv", folder / "recordings", folder / "out"
        self.rows = []

    def add(self, item, task, speakers="user user", language="en", emotions="", split="", folder="", **audio):
        for line, speaker in enumerate(speakers.split(), 1):
            emotion = emotions.split()[line - 1] if emotions else ""
            self.rows.append([item, language, task, line, speaker, f"{item}, line {line}", emotion, split])
            self.record(f"{folder}/{item}_{line}".lstrip("/"), line, **audio)

    def record(self, name, line, *, gain=1.0, rate=16000, channels=1, ending="wav"):
        samples = np.pad(gain * samples_of(VOICES[(line - 1) % 3], rate), rate // 2)
        samples = (samples + np.random.default_rng(line).normal(0, 0.001, len(samples))).clip(-1, 1)
        path = self.recordings / f"{name}.{ending}"
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, np.tile(samples[:, None], channels), rate)

    def save(self):
        with self.table.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([HEADER, *self.rows])

    def assemble(self, protocol=TRACK2, **options):
        self.save()
        return humdial.assemble(self.table, self.recordings, self.out, protocol, **options)

    def refusal(self, protocol=TRACK2, **options):
        with pytest.raises(humdial.InputError) as caught:
            self.assemble(protocol, **options)
        assert {path.name for path in self.out.parent.iterdir()} == {"lines.csv", "recordings"}
        return [str(problem) for problem in caught.value.problems]

    def imported(self, protocol=TRACK2):
        with Package(self.out) as package:
            intake = Intake(package)
            items = read_testset(load_protocol(protocol), intake)
        return items, [str(problem) for problem in intake.report.problems]

    def item(self, scenario, stem):
        """The samples, and the annotated spans if there is an annotation."""
        path = self.out / "test" / "en_test_nondev" / scenario / f"{stem}.wav"
        info = soundfile.info(path)
        assert (info.samplerate, info.channels, info.subtype) == (16000, 1, "PCM_16")
        samples = soundfile.read(path, dtype="int16")[0]
        if not path.with_suffix(".json").exists():
            return samples, None
        annotation = json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))
        assert annotation["final_duration"] == len(samples) / 16000
        return samples, [(each["xmin"], each["xmax"]) for each in annotation["speech_segments"]]


@pytest.fixture
def studio(tmp_path):
    return Studio(tmp_path)


def part(samples, start, end=None):
    return samples[round(start * 16000) : end and round(end * 16000)]


def files_of(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_an_interruption_has_the_published_gap_tail_and_clean_twin(studio):
    studio.add("0001_0002", "Follow-up Questions", rate=44100, channels=2, ending="flac")

    assert studio.assemble().warnings == []

    samples, (first, second) = studio.item("ask", "0001_0002")
    assert second[0] - first[1] == pytest.approx(5)
    assert len(samples) / 16000 - second[1] == pytest.approx(10)
    assert [first[1] - first[0], second[1] - second[0]] == pytest.approx([length_of(1), length_of(2)], abs=0.05)
    for start, end in [(0, first[0]), (first[1], second[0]), (second[1], None)]:
        assert not part(samples, start, end).any()
    clean, spans = studio.item("ask", "clean_0001_0002")
    assert spans is None
    assert np.array_equal(clean, np.pad(part(samples, 0, second[0]), (0, len(part(samples, second[0])))))


def test_every_scenario_imports_with_no_warning_and_has_the_twins_that_are_published(studio):
    protocol = load_protocol(TRACK2)
    speakers = {
        "others_talk_to_user_after": "Ann Bo",
        "others_talk_to_user_before": "other user",
        "talk_to_others": "Ann Ann Ann",
    }
    for number, task in enumerate(protocol.tasks):
        studio.add(f"n{number}", task.key, speakers.get(task.key, "user user"))

    result = studio.assemble(gap=1, tail=0.5, pause=0.7)

    items, problems = studio.imported()
    assert (result.warnings, problems, len(items)) == ([], [], 10)
    assert [item.task for item in items if "clean_input" not in item.audio] == ["pause", "others_talk_to_user_before"]
    assert [name for name in files_of(studio.out) if "clean_" in name and name.endswith(".json")] == [
        "test/en_test_nondev/talk_to_others/clean_n9.json"
    ]
    (paused,) = items[6].content["segments"]
    assert paused["text"] == "n6, line 1 [break] n6, line 2"
    assert paused["end"] - paused["start"] == pytest.approx(length_of(1) + 0.7 + length_of(2), abs=0.1)

    samples, (request, follow_up, _aside) = studio.item("talk_to_others", "n9")
    clean, (shifted,) = studio.item("talk_to_others", "clean_n9")
    assert shifted[0] == request[0]
    assert np.array_equal(part(clean, *shifted), part(samples, *follow_up))
    assert not part(clean, shifted[1]).any()
    assert (len(samples) - len(clean)) / 16000 == pytest.approx(follow_up[0] - request[0])


def test_a_pause_in_one_line_keeps_the_speakers_own_pause(studio):
    studio.add("p", "Pause_Handling", "user")
    studio.add("rushed", "pause", "user")
    for row in studio.rows:
        row[5] = "Set a timer for[BREAK]ten minutes"
    voice = samples_of(VOICES[0], 16000)
    soundfile.write(studio.recordings / "p_1.wav", np.pad(np.concatenate([voice, np.zeros(19200), voice]), 9000), 16000)

    (warning,) = studio.assemble().warnings

    assert str(warning).startswith("lines.csv:3: No pause is heard in the recording of rushed.")
    (segment,) = studio.imported()[0][0].content["segments"]
    assert segment["text"] == "Set a timer for [break] ten minutes"
    assert segment["end"] - segment["start"] == pytest.approx(2 * length_of(1) + 1.2, abs=0.05)


def test_a_sigh_stays_in_a_dialogues_turn_and_out_of_an_annotated_segment(studio):
    studio.add("a", "ask", emotions="sad sad")
    voice = samples_of(VOICES[0], 16000)
    sighed = np.pad(np.concatenate([breath(voice, -25), np.zeros(1600), voice]), 9000)
    soundfile.write(studio.recordings / "a_1.wav", sighed, 16000)

    studio.assemble(tail=0)
    start, end = studio.item("ask", "a")[1][0]
    shutil.rmtree(studio.out)
    studio.rows[0][2] = studio.rows[1][2] = "task1"
    studio.assemble(TRACK1)

    assert end - start == pytest.approx(length_of(1), abs=0.05)
    turn = soundfile.info(studio.out / "HD-Track1-Test/en/HD-Track1-T1/a_1.wav")
    assert turn.duration == pytest.approx(0.1 + 0.5 + length_of(1) + 0.1, abs=0.05)


def test_a_slate_or_a_gasp_that_is_timed_as_speech_is_warned_of(studio):
    studio.add("a", "ask")
    voice = samples_of(VOICES[0], 16000)
    soundfile.write(studio.recordings / "a_2.wav", np.concatenate([voice, np.zeros(32000), voice]), 16000)
    soundfile.write(studio.recordings / "a_1.wav", np.pad(np.concatenate([breath(voice, -10), voice]), 9000), 16000)

    slate, gasp = map(str, studio.assemble(tail=0).warnings)

    assert slate.startswith("lines.csv:3: a_2.wav: It has a silence of 2.0 s between two sounds.")
    assert gasp.startswith("lines.csv:2: Line 1 of a seems to begin or end with a breath")


def test_a_room_with_an_echo_is_warned_of_once_and_only_for_its_speaker(studio):
    lines = [f"{language}-user-{line}" for language in ("en", "zh") for line in ("q1", "q2", "ask", "deny")]
    for speaker, room in [("Ann", Room()), ("Bea", Room(reverberation=0.6))]:
        for number, pair in enumerate(zip(lines[::2], lines[1::2], strict=True)):
            studio.add(f"{speaker}{number}", "ask", f"{speaker} {speaker}")
            for line, name in enumerate(pair, 1):
                soundfile.write(studio.recordings / f"{speaker}{number}_{line}.wav", recorded(name, room), 16000)

    (warning,) = map(str, studio.assemble(tail=0).warnings)

    assert warning.startswith("lines.csv:10: Of 8 lines by a speaker of Bea0, 8 die away slowly")


def test_noise_that_can_drown_a_last_consonant_is_warned_of(studio):
    studio.add("a", "ask")
    soundfile.write(studio.recordings / "a_1.wav", recorded("en-user-q2", Room(white(-42))), 16000)

    (warning,) = map(str, studio.assemble(tail=0).warnings)

    assert warning.startswith("lines.csv:2: a_1.wav: The recording is noisy")


def test_dialogues_import_with_the_protocols_scored_turn_whatever_their_turns_and_emotions(studio):
    studio.add("对话_01", "1", "小王 小王", "中文", "释然 中性")
    studio.add("long", "Task 3", "Ann Ann Ann Ann", emotions="neutral awe neutral pride")

    assert studio.assemble(TRACK1).warnings == []

    items, problems = studio.imported(TRACK1)
    assert problems == []
    assert [(*item.id, item.content["scored_turn"], len(item.audio)) for item in items] == [
        ("en", "task3", "long", 3, 4),
        ("zh", "task1", "对话_01", 1, 2),
    ]
    assert (studio.out / "HD-Track1-Test/zh/HD-Track1-T1/对话_01_2.wav").exists()


def test_a_pilot_that_has_lost_a_scenario_is_warned_of(studio):
    studio.add("a", "ask")
    studio.add("b", "deny")
    studio.assemble(tail=0)

    shutil.rmtree(studio.out / "test/en_test_nondev/deny")

    assert studio.imported()[1] == ["out: There are no items in “en” for: deny."]


def test_names_that_the_reader_would_misread_are_changed_and_all_import(studio):
    names = ["clean_up", "x_output", "x_timestamp", "test-001", "a.wav", "b.drive", "Same", "same", "v1.2", "007", "7"]
    for name in names:
        studio.add(name, "ask")

    result = studio.assemble(gap=0.1, tail=0)

    items, problems = studio.imported()
    assert problems == []
    assert sorted(item.content["segments"][0]["text"] for item in items) == sorted(f"{name}, line 1" for name in names)
    assert {"v1.2", "007", "7", "Same"} <= {item.key for item in items}
    assert len(result.warnings) == 7


def test_a_name_may_repeat_where_folders_tell_the_files_apart(studio):
    studio.add("1", "ask", language="zh", folder="cn/Follow-up Questions")
    studio.add("1", "ask", folder="day 1/english/ask", gain=0.5)
    studio.add("1", "deny", folder="day 1/english/deny", gain=0.25)

    assert studio.assemble(tail=0).warnings == []

    assert studio.item("ask", "1")[0].max() / studio.item("deny", "1")[0].max() == pytest.approx(2, rel=0.05)


def test_zeros_that_a_spreadsheet_dropped_do_not_lose_a_recording(studio):
    studio.add("0012", "ask")
    for row in studio.rows:
        row[0], row[3] = "12", f"{row[3]}.0"

    assert studio.assemble(tail=0).warnings == []


def test_all_faults_of_the_recordings_are_told_at_once_and_nothing_is_written(studio):
    for item in ("missing", "silent", "twice", "broken", "clipped"):
        studio.add(item, "ask")
    studio.add("shared", "ask")
    studio.add("shared", "ask", language="zh")
    (studio.recordings / "missing_2.wav").rename(studio.recordings / "missing-2.wav")
    studio.record("silent_1", 1, gain=0)
    studio.record("twice_1", 1, ending="flac")
    (studio.recordings / "broken_1.wav").write_bytes(b"no audio")
    studio.record("clipped_2", 2, gain=8)

    told = "\n".join(studio.refusal())

    assert "lines.csv:3: This line has no recording. It should be named missing_2.wav" in told
    assert "missing-2.wav: This file is left out" in told
    assert "lines.csv:4: silent_1.wav: The recording is silent" in told
    assert "lines.csv:6: Several files could be this line's recording: twice_1.flac, twice_1.wav." in told
    assert "lines.csv:8: broken_1.wav: The audio cannot be decoded" in told
    assert "lines.csv:11: clipped_2.wav: The recording is clipped" in told
    assert "lines.csv:12: shared_1.wav could be the recording of this line, or of the one in zh and ask" in told


@pytest.mark.parametrize(
    ("protocol", "script", "told"),
    [
        (TRACK2, ("a", "ask", "user"), "lines.csv:2: An item of ask has 2 lines (user, user), but a has 1."),
        (TRACK2, ("a", "pause", "user"), "lines.csv:2: Item a is a pause."),
        (TRACK2, ("a", "Third-party Speech_before", "user other"), "line 1 of a is spoken by “other”"),
        (TRACK2, ("", "ask"), "lines.csv:2: An item's name must have from 1 to 200 characters."),
        (TRACK2, ("a", "task1"), "lines.csv:2: The column task holds “task1”"),
        (TRACK2, ("a", "ask", "user user", "fr"), "The column language holds “fr”, which is none of: zh, en."),
        (TRACK1, ("a", "task1"), "lines.csv:2: Line 1 of a has no emotion."),
        ("eibench", ("a", "task1"), "Only test sets in HumDial's two layouts"),
    ],
)
def test_a_script_that_does_not_suit_its_task_is_refused(studio, protocol, script, told):
    studio.add(*script)

    assert told in studio.refusal(protocol)[0]


def test_splits_are_assembled_one_at_a_time_and_share_no_speaker(studio):
    studio.add("a", "ask", "Ann Ann", split="dev")
    studio.add("b", "ask", "ann ann", split="test")
    assert "lines.csv:4: ann speaks in both dev (item a) and test (item b)" in studio.refusal(split="test")[0]

    studio.rows[2][4] = studio.rows[3][4] = "Bo"
    assert "both dev and test" in studio.refusal()[0]
    assert studio.assemble(split="dev", tail=0).warnings == []
    items, problems = studio.imported()
    assert ([item.key for item in items], problems) == (["a"], [])


def test_a_script_with_no_split_is_of_the_test_split_and_a_rejected_one_of_none(studio):
    studio.add("a", "ask", "Ann Ann", split="dev")
    studio.add("b", "ask", "Ann Ann")
    assert "Ann speaks in both dev (item a) and test (item b)" in studio.refusal(split="dev")[0]

    rows = [{**dict(zip(HEADER, row, strict=True)), "status": "" if row[7] else "rejected"} for row in studio.rows]
    assert humdial.assemble(rows, studio.recordings, studio.out, TRACK2, split="dev", tail=0).datasheet["items"] == 1


def test_the_same_lines_give_the_same_bytes_and_never_overwrite(studio, tmp_path):
    studio.add("a", "task1", emotions="fear neutral", ending="ogg", rate=48000)
    studio.add("b", "task1", emotions="anger neutral", folder="second day", ending="mp3")
    studio.assemble(TRACK1)
    first = files_of(studio.out)

    with pytest.raises(humdial.InputError, match="never overwritten"):
        studio.assemble(TRACK1)
    assert files_of(studio.out) == first

    rows = list(csv.DictReader(io.StringIO(studio.table.read_text(encoding="utf-8"))))[::-1]
    archive = shutil.make_archive(tmp_path / "sent", "zip", studio.recordings)
    (tmp_path / "empty").mkdir()
    for out in ("empty", "1.zip", "new/2.zip"):
        humdial.assemble(rows, archive, tmp_path / out, TRACK1)
    assert files_of(tmp_path / "empty") == first
    assert (tmp_path / "1.zip").read_bytes() == (tmp_path / "new/2.zip").read_bytes()


def test_the_datasheet_says_what_it_knows_and_what_is_not_recorded(studio):
    studio.add("a", "others_talk_to_user_after", "Ann other")
    studio.add("b", "wait", "Bo Bo", "zh")
    studio.save()
    arguments = [studio.table, studio.recordings, studio.out, "--protocol", TRACK2, "--drafted-by", "Model|7B"]

    result = CliRunner().invoke(main, ["assemble", *map(str, arguments), "--gap", "0.5", "--json"])

    sheet, text = json.loads(result.stdout), (studio.out / "datasheet.md").read_text(encoding="utf-8")
    assert (sheet["counts"]["zh"]["wait"], sheet["counts"]["en"]["wait"], sheet["consent"]) == (1, 0, None)
    assert sheet["hours"] * 3600 == pytest.approx(
        sum(item.content["seconds"] for item in studio.imported()[0]), abs=0.01
    )
    assert "| Stop request (`wait`) | 1 | 0 | 1 |" in text
    assert "| Speakers | At least 2. Lines whose speaker is not recorded: 1. |" in text
    assert "| Consent | Not recorded. |" in text
    assert r"Model\|7B (items: 2)" in text
    assert "A pilot." in text
    assert "Ann" not in text + result.stdout


def test_the_datasheet_lists_the_items_of_speakers_who_go_by_a_number_under_their_final_names(studio):
    studio.add("clean_up", "others_talk_to_user_after", "0007 Bo")

    sheet = studio.assemble(tail=0).datasheet

    assert sheet["items_by_speaker"] == {"0007": ["en/others_talk_to_user_after/item_clean_up"]}
    assert studio.imported()[0][0].key == "item_clean_up"
