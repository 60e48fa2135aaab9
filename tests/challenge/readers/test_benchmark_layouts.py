"""The readers of the other benchmarks, on irregular and on wrong input. Their main paths are in tests/humdial."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from challenge.common.packages import Package
from challenge.protocol import load_protocol, parse_protocol, read_protocol_source
from challenge.readers.intake import Intake, read_submission, read_testset, reader_for
from tests.fixtures.benchmark_files import write_audio, write_json

QUESTION = {"id": 7, "language": "en", "task": "task1", "options": ["happy", "sad"], "answer": "B"}


def read(protocol, testset, submission=None, **options):
    """Items, responses, and every problem as it is shown."""
    protocol = load_protocol(protocol)
    first, second = Intake(Package(testset), options=options), Intake(Package(submission or testset))
    items = read_testset(protocol, first)
    responses = read_submission(protocol, second, items) if submission else []
    return items, responses, "\n".join(map(str, first.report.problems + second.report.problems))


@pytest.mark.parametrize(
    ("record", "mapping"),
    [
        ({"ID": 7.0, "Language": "English", "task": 1, "options": ["A. happy", "Ｂ．sad"], "answer": "(b)"}, {}),
        ({**QUESTION, "options": {"a": "happy", "b": "sad"}, "answer": "Sad"}, {}),
        (
            {"meta": {"n": 7}, "x": "happy", "y": "sad", "answer": "B. sad"},
            {"id": "meta.n", "options": "x,y,z", "language": '"en"', "task": '"task1"'},
        ),
    ],
)
def test_a_question_may_be_written_in_many_ways(tmp_path, record, mapping):
    (tmp_path / "questions.json").write_text(json.dumps([record], indent=2), encoding="utf-16")
    write_json(tmp_path / "fields.json", mapping)
    (item,), _, problems = read("eibench", tmp_path)
    assert (item.id, problems) == (("en", "task1", "7"), "")
    assert (item.content["options"], item.content["answer"]) == ({"A": "happy", "B": "sad"}, "B")


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"id": 1}, "The id 1 appears twice"),
        ({"id": None}, "id: this key is required"),
        ({"answer": 1}, "The answer “1” is neither"),
        ({"options": ["happy", ""]}, "The options must be"),
        ({"language": "fr"}, "The language must be given, as one of: zh, en"),
        ({"task": "task4"}, "Give the condition"),
        ({"condition": "agree", "words_answer": "A"}, "The condition contradicts"),
        ({"turns": "hello"}, "turns: this value is not allowed"),
    ],
)
def test_a_wrong_question_is_named_by_its_line(tmp_path, change, problem):
    write_json(tmp_path / "q.jsonl", [{**QUESTION, "id": 1}, QUESTION | change])
    assert read("eibench", tmp_path)[2].startswith(f"q.jsonl:2: {problem}")


def test_a_misspelt_mapping_is_refused(tmp_path):
    write_json(tmp_path / "q.jsonl", [QUESTION])
    assert "“anser” is not a field that can be mapped" in read("eibench", tmp_path, anser="gold")[2]


def test_an_id_that_two_languages_share_needs_its_language(tmp_path):
    write_json(tmp_path / "set" / "q.jsonl", [QUESTION, {**QUESTION, "language": "zh"}])
    write_json(tmp_path / "vague" / "replies.jsonl", [{"id": 7, "response_text": "B"}])
    write_json(tmp_path / "clear" / "cn" / "replies.jsonl", [{"id": 7, "response_text": "B"}])
    assert "Several items have the id 7" in read("eibench", tmp_path / "set", tmp_path / "vague")[2]
    responses = read("eibench", tmp_path / "set", tmp_path / "clear")[1]
    assert [(response.item.language, response.faults) for response in responses] == [("en", ["missing"]), ("zh", [])]


def test_teams_get_neither_answers_nor_emotions(tmp_path):
    write_json(tmp_path / "q.jsonl", [{**QUESTION, "words_answer": "A", "emotion": "gloomy", "audio": "a.wav"}])
    write_audio(tmp_path / "a.wav")
    listing, audio = reader_for(load_protocol("eibench")).team_inputs(read("eibench", tmp_path)[0])
    given = {"id": "7", "language": "en", "task": "task1", "options": {"A": "happy", "B": "sad"}}
    assert json.loads(listing.data) == {**given, "turns": [{"audio": audio.name}]}


JUNK = st.recursive(
    st.none()
    | st.booleans()
    | st.floats()
    | st.text(max_size=3)
    | st.sampled_from(["A", "task3", "task4", "dialogue"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["A", "text", "audio"]), inner),
    max_leaves=4,
)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.dictionaries(st.sampled_from([*QUESTION, "turns", "condition", "words_answer", "profile"]), JUNK, max_size=2))
def test_any_record_gives_an_item_or_a_problem(tmp_path_factory, change):
    folder = tmp_path_factory.mktemp("junk")
    write_json(folder / "q.jsonl", [QUESTION | change])
    items, _, problems = read("eibench", folder, folder)
    assert items or problems


def write_sample(folder, chunks):
    write_audio(folder / "input.wav", 3)
    write_audio(folder / "output.wav", 3.01)  # not a copy of the input
    write_json(folder / "turn_taking.json", [{"timestamp": [1, 1.2]}])
    write_json(folder / "output.json", {"chunks": chunks})


def test_a_single_subset_matches_under_any_name_and_a_word_may_have_no_end(tmp_path):
    chunks = [{"text": " [UH]", "timestamp": [1.5, 2]}, {"text": " so", "timestamp": [2.5, None]}]
    write_sample(tmp_path / "candor_turn_taking" / "12", chunks)
    write_sample(tmp_path / "my-run" / "12", chunks)
    (item,), (response,), problems = read("full-duplex-bench", tmp_path / "candor_turn_taking", tmp_path / "my-run")
    assert (item.key, item.tags, problems) == ("candor_turn_taking/12", {"source": "candor"}, "")
    assert response.content == {"words": {"output": [("[UH]", 1.5, 2), ("so", 2.5, 2.5)]}}


def test_word_times_in_milliseconds_and_absent_curves_are_named(tmp_path):
    write_sample(tmp_path / "turns" / "1", [{"text": "Yes", "timestamp": [1500, 2000]}])
    write_audio(tmp_path / "icc_backchannel" / "3" / "input.wav")
    problems = read("full-duplex-bench", tmp_path, tmp_path)[2]
    assert "turns/1/output.json: A word starts at 1500" in problems
    assert "1 backchannel samples have no human curve" in problems


def test_an_empty_file_and_a_word_with_no_start_are_named(tmp_path):
    write_sample(tmp_path / "turns/1", [{"text": "Yes", "timestamp": [None, 2]}])
    assert "output.json: Words without a start" in read("full-duplex-bench", tmp_path, tmp_path)[2]
    write_json(tmp_path / "set/a.jsonl", [QUESTION])
    write_json(tmp_path / "set/b.jsonl", [])
    (tmp_path / "set/c.txt").write_text("\n")
    assert read("eibench", tmp_path / "set")[2] == "b.jsonl: The file is empty."
    assert read("naturalness", tmp_path / "set")[2] == "c.txt: The file is empty."


def test_optional_keys_in_another_case_are_not_lost(tmp_path):
    write_audio(tmp_path / "user_interruption/1/input.wav", 3)
    event = {"Timestamp": [1, 2], "Context": "Tell me.", "INTERRUPT ": "Wait."}
    write_json(tmp_path / "user_interruption/1/interrupt.json", [event])
    (item,), _, _ = read("full-duplex-bench", tmp_path)
    assert (item.content["request"], item.content["overlap"]) == ("Tell me.", "Wait.")


def test_a_datasheet_that_was_cut_short_does_not_lose_the_synthetic_label(tmp_path):
    write_audio(tmp_path / "a.wav")
    (tmp_path / "datasheet.json").write_text('{"format": "humdial-datasheet-1",\n"synthetic": true, "cou')
    assert read("naturalness", tmp_path)[2].startswith("datasheet.json:2: This is not valid JSON")


def test_rounds_outside_a_tasks_folder_get_one_warning(tmp_path):
    write_json(tmp_path / "set/single_scenario/scenario_encoding_pause.json", {"0": {"1": "pause-handling"}})
    for number in (1, 2):
        write_audio(tmp_path / "out" / f"dialogue_0_round_{number}.wav", channels=2)
    assert "2 files like this one match no round" in read("mtr-duplexbench", tmp_path / "set", tmp_path / "out")[2]


def test_folders_of_audio_report_doubles_strays_and_silence(tmp_path):
    write_audio(tmp_path / "set" / "a.wav")
    write_audio(tmp_path / "out" / "a.wav", speech=[])
    write_audio(tmp_path / "out" / "b.wav")
    _, (response,), problems = read("naturalness", tmp_path / "set", tmp_path / "out")
    assert response.faults == ["no_audio"]
    assert "b.wav: The test set has no item b" in problems
    write_audio(tmp_path / "out" / "old" / "a.flac")
    assert "old/a.flac: This item is also in a.wav" in read("naturalness", tmp_path / "set", tmp_path / "out")[2]


def test_a_file_answers_the_one_item_that_has_its_name_in_another_spelling(tmp_path):
    for name in ("Intro", "caf\u00e9", "license", "a", "A", "b", "US", "us"):
        write_audio(tmp_path / "set" / f"{name}.wav")
    (tmp_path / "set" / "LICENSE.txt").write_text("No item.")
    lengths = {
        "intro": 1,
        "cafe\u0301": 2,
        "license": 3,
        "a": 4,
        "b": 5,
        "B": 6,
        "Us": 7,
    }  # macOS splits the accent off
    for name, seconds in lengths.items():
        write_audio(tmp_path / "out" / f"{name}.wav", seconds)
    _, responses, problems = read("naturalness", tmp_path / "set", tmp_path / "out")
    heard = {each.item.key: each.audio["reply"]["seconds"] for each in responses if each.audio}
    assert (heard, len(responses)) == ({"Intro": 1, "caf\u00e9": 2, "license": 3, "a": 4, "b": 5}, 8)
    assert [line.partition(":")[0] for line in problems.splitlines() if "ignored" in line] == ["B.wav", "Us.wav"]


@pytest.mark.parametrize(
    ("holds", "before", "after", "is_same"),
    [
        ("prompt", '"audio"', '"audio", "text"', False),
        ("prompt", '"text"', '"audio", "text"', False),
        ("script", '"audio"', '"audio", "text"', True),
    ],
)
def test_a_dimension_cannot_come_to_need_what_no_reply_was_checked_for(holds, before, after, is_same):
    source = read_protocol_source("naturalness").replace('= "script"', f'= "{holds}"')
    old, new = (reader_for(parse_protocol(source.replace('["audio"]', f"[{needs}]"))) for needs in (before, after))
    assert (old.layout() == new.layout()) is is_same


def test_a_teams_report_does_not_depend_on_the_emotions(tmp_path):
    write_json(tmp_path / "outputs/replies.json", [{"id": 7, "turns": [{"response_text": "Oh."}]}])

    def report_for(*emotions):
        turns = [{"text": "So.", "emotion": emotion} for emotion in emotions]
        write_json(tmp_path / "set/items.json", [{"id": 7, "language": "en", "task": "task3", "turns": turns}])
        intake = Intake(Package(tmp_path / "outputs"), options={"from_team": True})
        read_submission(load_protocol("eibench"), intake, read("eibench", tmp_path / "set")[0])
        return intake.report.warnings

    assert (
        report_for("sad", "sad", "neutral") == report_for("neutral", "sad", "sad") == report_for(*["neutral"] * 3) != []
    )
