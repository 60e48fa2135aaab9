import json
import shutil

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from challenge.common import limits
from challenge.common.packages import Package
from challenge.common.problems import Report
from challenge.protocol import load_protocol
from challenge.readers.audio_index import AudioIndex
from challenge.readers.intake import Intake, read_submission, read_testset, reader_for
from challenge.readers.language import is_wrong_language
from challenge.readers.turns import scored_turn
from humdial import check


@pytest.fixture(scope="module")
def protocol():
    return load_protocol("humdial-track1")


@pytest.fixture(scope="module")
def items(protocol, track1_corpus):
    with Package(track1_corpus / "testset") as package:
        return read_testset(protocol, Intake(package))


@pytest.fixture(scope="module")
def read(protocol, items):
    def read(path):
        with Package(path) as package:
            intake = Intake(package)
            return {r.item.key: r for r in read_submission(protocol, intake, items)}, intake.report

    return read


@pytest.fixture
def aurora(track1_corpus, tmp_path):
    return shutil.copytree(track1_corpus / "submissions" / "Aurora", tmp_path / "Aurora") / "HD-Track1"


def edit(path, change):
    lines = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    change(lines)
    path.write_text("\n".join(json.dumps(line, ensure_ascii=False) for line in lines), "utf-8")


def faults_of(responses):
    return {key: response.faults for key, response in responses.items() if response.faults}


def test_a_careless_package_gets_the_penalties_and_loses_its_chat_template(read, track1_corpus):
    responses, report = read(track1_corpus / "submissions" / "Cinder.zip")
    wrong = {f"task{task}_3_zh_0001_0001": ["wrong_language"] for task in (1, 2, 3)}
    assert faults_of(responses) == {**wrong, "task2_3_en_0001_0002": ["missing"]}
    assert (len(report.errors), len(report.warnings)) == (0, 4)
    assert responses["task3_3_en_0001_0001"].content["replies"][-1].startswith("Anyone would be angry")


def test_audio_is_found_by_base_name_and_no_path_is_kept(read, track1_corpus):
    responses, report = read(track1_corpus / "submissions" / "Basalt.zip")
    assert report.problems == []
    assert sum("reply" in response.audio for response in responses.values()) == 6
    assert "Basalt" not in repr(responses)


def test_all_problems_come_at_once_by_file_and_line(read, aurora):
    edit(aurora / "zh/HD-Track1-T1.jsonl", lambda lines: lines.append(lines[0]))
    with (aurora / "en/HD-Track1-T2.jsonl").open("a") as file:
        file.write('{"dialogue_id": oops}\n{"turns": []}\n')
    (aurora / "en/HD-Track1-T3/task3_3_en_0001_0002_2_response.wav").unlink()
    _, report = read(aurora)
    assert [(problem.severity, problem.place) for problem in report.problems] == [
        ("error", "en/HD-Track1-T2.jsonl:4"),
        ("error", "en/HD-Track1-T2.jsonl:5"),
        ("error", "zh/HD-Track1-T1.jsonl:4"),
        ("warning", "en/HD-Track1-T3.jsonl:2"),
    ]


def test_bad_audio_and_empty_text_count_only_in_the_scored_turn(read, aurora):
    folder = aurora / "zh/HD-Track1-T3"
    soundfile.write(folder / "task3_3_zh_0001_0001_2_response.wav", np.zeros(1600), 16000)
    (folder / "task3_3_zh_0001_0002_2_response.wav").write_bytes(b"not audio")
    (folder / "task3_3_zh_0001_0003_1_response.wav").unlink()

    def blank(lines):
        lines[0]["turns"][1]["response_text"] = " "
        lines[1]["turns"][0]["response_text"] = None
        del lines[2]["turns"][1]

    edit(aurora / "en/HD-Track1-T3.jsonl", blank)
    responses, report = read(aurora)
    assert faults_of(responses) == {
        "task3_3_zh_0001_0001": ["no_audio"],
        "task3_3_zh_0001_0002": ["no_audio"],
        "task3_3_en_0001_0001": ["no_text"],
        "task3_3_en_0001_0003": ["missing"],
    }
    assert (len(report.errors), len(report.warnings)) == (0, 4)


def test_other_encodings_and_letter_case_give_the_same_responses(read, aurora):
    before, _ = read(aurora)
    source = aurora / "zh/HD-Track1-T3.jsonl"
    source.with_name("hd_track1_t3.JSONL").write_bytes(
        source.read_text("utf-8").replace("\n", "\r\n\r\n").encode("gbk")
    )
    source.unlink()
    (aurora / "zh").rename(aurora / "CN")
    assert read(aurora)[0] == before


def test_ids_may_repeat_across_languages(protocol, tmp_path):
    for language, frequency in (("zh", 5), ("en", 9)):
        (tmp_path / language).mkdir()
        turns = [{"turn_id": 1, "input_text": "a", "input_emotion": "fear", "split_audio_file": "/x/7_1.wav"}]
        (tmp_path / language / "task1_3.jsonl").write_text(json.dumps({"dialogue_id": 7, "turns": turns}))
        soundfile.write(tmp_path / language / "7_1.wav", np.sin(np.arange(1600 * frequency)) / 2, 16000)
    with Package(tmp_path) as package:
        items = read_testset(protocol, Intake(package))
    assert {item.id: item.audio["turn0"]["seconds"] for item in items} == {
        ("zh", "task1", "7"): 0.5,
        ("en", "task1", "7"): 0.9,
    }


def test_a_test_set_needs_its_labels_and_lists_what_it_leaves_out(protocol, track1_corpus, tmp_path):
    def spoil(lines):
        lines[0]["turns"][1]["emotion"] = "Neutral"
        del lines[1]["turns"][0]["text"]

    copy = shutil.copytree(track1_corpus / "testset" / "HD-Track1-Test", tmp_path / "set")
    edit(copy / "zh/HD-Track1-T3.jsonl", spoil)
    with Package(copy) as package:
        items = read_testset(protocol, intake := Intake(package))
    assert [item.key for item in items if item.left_out] == ["task3_3_zh_0001_0001"]
    assert [str(error) for error in intake.report.errors] == [
        "zh/HD-Track1-T3.jsonl:2: Turn 1 of task3_3_zh_0001_0002 has no text."
    ]


def test_teams_get_no_labels_and_can_check_against_their_download(protocol, items, track1_corpus, tmp_path, humdial):
    texts = [file for file in reader_for(protocol).team_inputs(items) if file.data]
    for file in texts:
        (tmp_path / file.name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file.name).write_bytes(file.data)
    turns = [turn for file in texts for line in file.data.splitlines() for turn in json.loads(line)["turns"]]
    assert (len(turns), {key for turn in turns for key in turn}) == (54, {"turn_id", "input_audio"})
    result = humdial(
        "check", track1_corpus / "submissions/Cinder.zip", "--protocol", "humdial-track1", "--testset", tmp_path
    )
    assert (result.exit_code, "task2_3_en_0001_0002 is missing" in result.stderr) == (0, True)


@pytest.mark.parametrize("neutral", ["Neutral.", "ｎｅｕｔｒａｌ", "中性。", "neutral (中性)"])
def test_neutral_is_neutral_however_it_is_typed(neutral):
    assert scored_turn(["happy", neutral, "not neutral"], "second-emotional") == 2


@pytest.mark.parametrize(("limit", "value"), [("JSON_VALUES", 120), ("RECORD_BYTES", 5000)])
def test_small_files_of_records_count_together_towards_the_limits(read, aurora, monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    with Package(aurora) as package:
        files = [member for member in package.members if member.path.suffix == ".jsonl"]
        assert all(list(Intake(package).records(member)) for member in files)
    assert "at most" in str(read(aurora)[1].errors[0])


def test_a_report_lists_only_so_many_warnings(read, track1_corpus, monkeypatch):
    monkeypatch.setattr(Report, "MAX_WARNINGS", 2)
    responses, report = read(track1_corpus / "submissions" / "Cinder.zip")
    assert [str(warning) for warning in report.warnings[2:]] == ["Only the first 2 warnings are listed."]
    assert len(faults_of(responses)) == 4


anything = st.recursive(
    st.none()
    | st.integers(-1, 3)
    | st.floats()
    | st.sampled_from(["", "task3_3_zh_0001_0001", "你好", "../a.wav", "²"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["turn_id", "response_text", "response_audio", "text"]), inner)
    ),
    max_leaves=10,
)


@given(key=anything | st.just("task3_3_zh_0001_0001"), turns=anything)
def test_any_json_gives_a_report_and_never_a_crash(read, protocol, tmp_path_factory, key, turns):
    folder = tmp_path_factory.getbasetemp() / "fuzzed" / "zh"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "HD-Track1-T3.jsonl").write_text(json.dumps({"dialogue_id": key, "turns": turns}))
    responses, report = read(folder.parent)
    assert (len(responses), bool(report.problems)) == (18, True)
    with Package(folder.parent) as package:
        read_testset(protocol, intake := Intake(package))
    assert intake.report.errors


@pytest.mark.parametrize(("rule", "position"), [("last", 4), ("second-emotional", 2), ("last-emotional", 3)])
def test_the_scored_turn_follows_the_setting(rule, position):
    assert scored_turn(["fear", "NEUTRAL", "anger", "sadness", "neutral"], rule) == position


@pytest.mark.parametrize(
    ("text", "language", "wrong"),
    [
        ("我推荐 The Lord of the Rings。", "zh", False),
        ("试试 deep breathing 或 mindfulness meditation 吧", "zh", False),
        ("真替你難過。", "zh", False),
        ("I am so sorry about 旺财, he was such a good dog.", "zh", True),
        ("OK", "zh", True),
        ("それは大変でしたね。", "zh", True),
        ("I love 北京烤鸭.", "en", False),
        ("别担心，一切都会 OK 的。", "en", True),
        ("Мне очень жаль.", "en", True),
        ("…", "en", False),
    ],
)
def test_names_and_terms_do_not_change_a_reply_s_language(text, language, wrong):
    assert is_wrong_language(text, language) is wrong


def test_every_turn_of_an_unlabelled_dialogue_is_checked_and_each_fault_is_named_once(tmp_path):
    replies = ["I see.", "x" * (limits.REPLY_CHARACTERS + 1), "", "我明白了。", "Go on."]
    (tmp_path / "en").mkdir()
    line = {"dialogue_id": "a", "turns": [{"response_text": reply} for reply in replies]}
    (tmp_path / "en" / "task1.jsonl").write_text(json.dumps(line))
    (tmp_path / "en" / "task3.jsonl").write_text(json.dumps(line))
    result = check(tmp_path, "humdial-track1")
    assert len(result.errors) == 2
    faulty = [each.message.params["turn"] for each in result.warnings if "turn" in each.message.params]
    assert faulty == ["3", "4"]


def test_files_of_one_name_are_told_apart_by_the_folders_as_written(tmp_path):
    for name in ("en/a/x/1.wav", "en/b/x/1.wav", "en/b/1.flac", "zh/c/1.wav", "en/task3.jsonl"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    with Package(tmp_path) as package:
        index, named_in = AudioIndex(package, ["en", "zh"]), package.members[3]
        found = [str(index.find(path, named_in)) for path in ("/home/b/x/1.wav", r"D:\b\1.wav", "c/1.wav")]
    assert found == ["en/b/x/1.wav", "en/b/1.flac", "en/a/x/1.wav"]
