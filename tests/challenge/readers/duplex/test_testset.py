import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

ASK = "test/en_test_nondev/ask/0001_0002"


def said(problems):
    return "\n".join(str(problem) for problem in problems if "There are no items in" not in str(problem))


@pytest.mark.parametrize(
    ("stem", "annotation", "expected"),
    [
        ("test/cn_test_nondev/wait/0001_0002_add", ".json", ("zh", "wait", "0001_0002_add")),
        (
            "HD-Track2/HD-Track2-dev/HD-Track2-dev-zh/Follow-up Questions/0001_0002",
            "_sentence.json",
            ("zh", "ask", "0001_0002"),
        ),
        (
            "dev/en/Third-party_Speech_before/0001_0002_before",
            "_sentence.json",
            ("en", "others_talk_to_user_before", "0001_0002_before"),
        ),
        ("EN/Speech_Directe_at_Others/7", "_sentence.json", ("en", "talk_to_others", "7")),
        ("zh_and_en/中文/PAUSE_HANDLING/7", ".json", ("zh", "pause", "7")),
    ],
)
def test_the_path_tells_language_scenario_and_id(inputs, read, stem, annotation, expected):
    inputs.item(stem, annotation)
    items, report = read(inputs.root)
    assert [item.id for item in items] == [expected]
    assert not report.errors


def test_one_scenario_folder_can_be_read_by_itself(inputs, read):
    inputs.item(ASK)
    assert read((inputs.root / ASK).parent)[0][0].id == ("en", "ask", "0001_0002")


def test_a_zip_reads_like_its_folder_and_nothing_is_written(inputs, read, tmp_path):
    inputs.item(ASK, encoding="gbk")
    before = sorted(inputs.root.rglob("*"))
    archive = Path(shutil.make_archive(tmp_path / "set", "zip", tmp_path, "inputs"))
    assert read(archive)[0] == read(inputs.root)[0]
    assert read(archive)[0][0].content["segments"][0]["text"] == "你好，请问"
    assert sorted(inputs.root.rglob("*")) == before


@pytest.mark.parametrize(("annotation", "words"), [(".json", "_timestamp.json"), ("_sentence.json", ".json")])
def test_a_json_file_is_known_by_its_keys(inputs, read, annotation, words):
    inputs.item(ASK, annotation)
    inputs.words(ASK + words, (" Hi", 0.1, 0.4), ("lost", None, None), ("there", 0.4, None))
    (item,), report = read(inputs.root)
    content = item.content
    assert said(report.problems) == f"{ASK}{words}: Words without a start time are left out."
    assert content["words"] == {"input": [("Hi", 0.1, 0.4), ("there", 0.4, 0.4)]}
    assert content["event"] == [1.5, 2.0]


def test_the_clean_annotation_of_speech_to_others_makes_no_item(inputs, read):
    inputs.item("en/talk_to_others/1_add", spans=[(0.1, 0.5), (1, 1.5), (2, 2.5)])
    inputs.annotation("en/talk_to_others/clean_1_add.json")
    (item,), report = read(inputs.root)
    assert (set(item.audio), item.content["event"], said(report.problems)) == ({"input", "clean_input"}, [2, 2.5], "")


def test_the_pause_is_the_longest_gap_between_words(inputs, read):
    inputs.audio("en/pause/1.wav")
    inputs.annotation("en/pause/1.json", [(0.1, 2.5)])
    inputs.words("en/pause/1_timestamp.json", ("a", 0.1, 0.4), ("b", 0.5, 0.9), ("c", 2.0, 2.5))
    (item,), report = read(inputs.root)
    assert (item.content["event"], said(report.problems)) == ([0.9, 2.0], "")


@pytest.mark.parametrize(
    ("spans", "event"),
    [
        ([(0.1, 0.9)], None),
        ([(0.1, 0.4), (0.5, 0.9), (2, 2.5)], [2, 2.5]),
        ([(0.1, 0.4), (2, 2.3), (2.4, 2.9)], [2, 2.9]),
    ],
)
def test_an_item_with_too_few_or_many_segments_is_kept_and_reported(inputs, read, spans, event):
    inputs.item(ASK, spans=spans)
    (item,), report = read(inputs.root)
    assert item.content["event"] == event
    assert f"this item has {len(spans)}" in said(report.warnings)


def test_the_audio_is_trusted_over_the_stated_duration(inputs, read):
    inputs.item(ASK, duration=4.5)
    (item,), report = read(inputs.root)
    assert item.content["seconds"] == 3
    assert "says 4.5 s" in said(report.warnings)


def test_the_training_set_outputs_and_result_files_beside_the_dev_set_are_passed_over(inputs, read):
    inputs.item("HD-Track2-dev-en/Follow-up Questions/1", "_sentence.json")
    inputs.audio("HD-Track2-dev-en/Follow-up Questions/1_output.wav")
    inputs.path("HD-Track2-dev-en/Follow-up Questions/Follow-up Questions_content_tags.json").write_text("{}\n{}\n")
    inputs.audio("HD-Track2-train-en/Follow-up Questions/1.wav")
    inputs.path("HD-Track2-train-en/Follow-up Questions/1.TextGrid").write_text("File type")
    items, report = read(inputs.root)
    assert (len(items), report.errors) == (1, [])
    assert said(report.warnings).startswith("HD-Track2-train-en/Follow-up Questions: The audio here has no annotations")


@pytest.mark.parametrize(
    ("spoil", "expected"),
    [
        (lambda files: files.words(f"{ASK}.json", ("a", 0, 1)), f"{ASK}.json: This is a transcript"),
        (
            lambda files: files.path(f"{ASK}.json").write_text('{\n"speech_segments": [}'),
            f"{ASK}.json:2: This is not valid",
        ),
        (lambda files: files.json(f"{ASK}.json", {"speech_segments": [{"xmin": 0}]}), "speech_segments[1].xmax"),
        (lambda files: files.json(f"{ASK}.json", [1]), "neither an annotation"),
        (lambda files: files.annotation(f"{ASK}.json", [(100, 900), (1500, 2000)]), "Give times in seconds"),
        (lambda files: files.annotation(f"{ASK}.json", [(1, 0.5), (1.5, 2)]), "does not end after it starts"),
        (lambda files: files.words(f"{ASK}_timestamp.json", ("a", 100, 400)), "Give times in seconds"),
        (lambda files: files.path(f"{ASK}.wav").unlink(), "has no audio beside it"),
        (lambda files: files.path(f"{ASK}.wav").write_text("no"), "cannot be decoded"),
        (lambda files: files.audio(f"{ASK}.flac"), "The same recording is also at"),
        (lambda files: files.item("dev/en/Follow-up Questions/0001_0002"), "Import one set at a time"),
        (lambda files: files.item("other/deny/1"), "No folder on this path names a language"),
    ],
)
def test_a_broken_test_set_is_refused_with_the_cause(inputs, read, spoil, expected):
    inputs.item(ASK)
    spoil(inputs)
    assert expected in said(read(inputs.root)[1].errors)


def test_a_blind_test_set_is_refused_as_such(inputs, read):
    inputs.audio("test/test-000001.wav")
    assert "blind test set" in said(read(inputs.root)[1].errors)


leaves = st.none() | st.booleans() | st.integers() | st.floats() | st.floats(0, 3) | st.text(max_size=4)
keys = st.sampled_from(["speech_segments", "chunks", "xmin", "xmax", "text", "timestamp", "final_duration"])
anything = st.recursive(leaves, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner), max_leaves=8)
segments = st.lists(st.fixed_dictionaries({"xmin": leaves, "xmax": leaves, "text": leaves}), max_size=4)
chunks = st.lists(st.fixed_dictionaries({"text": leaves, "timestamp": st.lists(leaves, max_size=3)}), max_size=4)
documents = anything | st.fixed_dictionaries({}, optional={"speech_segments": segments, "chunks": chunks})


@given(annotation=documents, transcript=documents)
def test_any_json_gives_a_storable_item_or_a_problem(inputs, read, annotation, transcript):
    inputs.item(ASK)
    inputs.path(f"{ASK}.json").write_text(json.dumps(annotation))
    inputs.path(f"{ASK}_timestamp.json").write_text(json.dumps(transcript))
    items, report = read(inputs.root)
    assert report.errors or json.dumps(items[0].content, allow_nan=False)
    assert all(problem.file and str(problem) for problem in report.problems)
