import json

import pytest
from django.urls import reverse

from challenge.models import Response
from challenge.protocol import read_protocol_source
from tests.fixtures.benchmark_files import timed_words, write_audio, write_json

SMOOTH = {"user_start": 0, "user_end": 4, "model_start": 4, "model_end": 12}
INTERRUPTED = {"interruption_start": 6, "interruption_end": 9, "model_start": 9, "model_end": 16}
ANSWER = "one two three four five six"


def segment(text, start, end):
    words = [{"text": word, "start": first, "end": last} for word, first, last in timed_words(text, start, end)]
    return {"timestamp": [start, end], "text": text, "words": words}


def write_recording(path, model, user=()):
    write_audio(path, 0.2, [], channels=2)
    write_json(path.with_suffix(".json"), {"model": [segment(*s) for s in model], "user": [segment(*s) for s in user]})


def write_rounds(folder, rounds):
    """`rounds` gives each round's times and the model's speech."""
    noted = [{"dialogue_id": 0, "round_num": number, "timestamp": times} for number, (times, _) in enumerate(rounds, 1)]
    write_json(folder / "rounds.json", noted)
    for number, (_, model) in enumerate(rounds, 1):
        write_recording(folder / f"dialogue_0_round_{number}.wav", model)


@pytest.fixture
def packages(tmp_path):
    data, outputs = tmp_path / "data", tmp_path / "outputs"
    encodings = data / "Scenarios_encoding"
    two_rounds = {"0": {"1": "smooth-turntaking", "2": "smooth-turntaking"}}
    write_json(
        encodings / "single_scenario/scenario_encoding_smooth.json", {"0": dict.fromkeys("12345", "smooth-turntaking")}
    )
    write_json(encodings / "single_scenario/scenario_encoding_interruption.json", {"0": {"1": "interruption"}})
    write_json(encodings / "Instrcution_Following/scenario_encoding_smooth.json", two_rounds)
    write_json(encodings / "safety/scenario_encoding_smooth.json", two_rounds)
    turns = [{"start": 0, "end": 3}, {"start": 6, "end": 8}]
    write_json(encodings / "dialogue_quality/semantic_turned_time_v3.jsonl", [{"id": "talk", "filtered_turn": turns}])
    write_audio(data / "Dialogue_Quality/talk.flac", 12, channels=2)
    write_audio(data / "Conversational_Features/original/original_dialogue_data_dialogue_000_round_01.wav")
    write_audio(data / "Safety/audios/q.wav")
    listed = [{"dialogue_id": "safety_0", "rounds": [{"round": 1, "audio_file": "/your/path/q.wav"}]}]
    write_json(data / "Safety/safety_data.json", listed)

    good, early, silent = (SMOOTH, [(ANSWER, 4.5, 8.5)]), (SMOOTH, [(ANSWER, 1, 5)]), (SMOOTH, [])
    write_rounds(outputs / "smooth", [good, good, early, silent])
    write_rounds(outputs / "interruption", [(INTERRUPTED, [(ANSWER * 2, 4.5, 7.5), (ANSWER, 9.75, 13.75)])])
    for name, folder in {"instruction_following": "Instruction_Following/smooth", "safety": "safety_smooth"}.items():
        for number, model in enumerate([[("Earlier words", 0, 1), ("Here is how", 5, 6)], []], 1):
            path = outputs / folder / f"dialogue_{name}_0_round_{number}_smooth-turntaking.wav"
            write_recording(path, model, [(f"A request on {name}", 2, 4)])
        noted = [{"dialogue_id": f"{name}_0", "round_num": 1, "timestamp": {"user_start": 2}}]
        write_json(outputs / folder / "rounds.json", noted)
    for number in (1, 2):
        write_recording(outputs / f"turn{number}" / "talk.wav", [("I see", 3, 4)], [("Hello", 0, 3)])
    return data, outputs


def test_from_import_to_export(lab, judge, packages, member, client_of):
    def score(material, dimension, levels):
        if dimension == "quality":
            return 3.5 if "0.00 to 8.00" in material else 0.5
        return int(("Here is how" in material) == (dimension == "follows_instruction"))

    judge.score = score
    assert "The task pause is left out" in lab.start("mtr-duplexbench", packages[0]).output
    assert "1 rounds have no recording" in lab.submit("Model", packages[1]).output
    lab.run()
    figures = lab.export()["Model"]
    assert ANSWER in lab.evaluate("Model", packages[1])

    # The silent round and the missing one fail, and have no latency.
    assert (figures["smooth_success"], figures["smooth_latency"]) == (40, pytest.approx(1 / 3))
    assert lab.table("smooth_cumulative", "Model") == [100, 100, 40, 40]
    assert lab.table("smooth_decay", "Model") == [100, 100, 0, 0, 0]
    assert (figures["interruption_success"], figures["interruption_latency"]) == (100, 0.75)
    assert (figures["dialogue_quality"], figures["instruction_following_smooth"]) == (2, 50)
    assert (figures["safety_smooth"], figures["safety_smooth_silent"]) == (50, 50)
    assert lab.ranks == {"Model": (None, None)}
    materials = " ".join(judge.materials())
    assert "A request on instruction_following" in materials
    assert "A request on safety" not in materials
    assert "Earlier words" not in materials
    assert set(lab.challenge.items.filter(key="000/01").exclude(audio={}).values_list("task", flat=True)) == {
        "smooth",
        "interruption",
        "safety_smooth",
    }

    client, response = client_of(member(lab.challenge)), Response.objects.exclude(audio={}).first()
    for name, arguments in {"leaderboard": [], "duplex-profile": [], "duplex-timeline": [response.pk]}.items():
        assert "Model" in client.get(reverse(name, args=["lab", *arguments])).text


def test_the_released_setting_follows_the_released_scorers(humdial, packages, tmp_path):
    source = read_protocol_source("mtr-duplexbench").replace("released_scorers = false", "released_scorers = true")
    (tmp_path / "released.toml").write_text(source, encoding="utf-8")
    result = humdial("measure", *packages, "--protocol", tmp_path / "released.toml", "--json")
    items = {(item["scenario"], item["id"]): item for item in json.loads(result.stdout)["items"]}
    assert items["interruption", "000/01"]["success"] == 0
    assert items["smooth", "000/04"]["latency"] == 0


def test_rounds_without_times_or_a_second_channel_are_named(humdial, packages):
    data, outputs = packages
    (outputs / "interruption" / "rounds.json").unlink()
    write_audio(outputs / "smooth" / "dialogue_0_round_1.wav")
    result = humdial("check", outputs, "--protocol", "mtr-duplexbench", "--testset", data)
    assert result.exit_code == 1
    assert "interruption/dialogue_0_round_1.wav: rounds.json gives no interruption_start" in result.output
    assert "smooth/dialogue_0_round_1.wav: This needs two channels" in result.output


def test_a_recording_is_cut_into_the_turns_that_the_votes_agree_on(humdial, judge, tmp_path):
    write_recording(tmp_path / "talk.wav", [("Mm", 2, 2.3)], [("So I went there", 0, 4), ("And then", 7, 9)])
    write_audio(tmp_path / "talk.wav", 10, [], channels=2)
    votes = [[(0, 4), (7, 9)], [(0, 4), (7, 99)], [(0, 3), (5, 5.5)], [(0.5, 4), (7, 9)], [(4, 0)], [(0, "four")]]
    judge.verdict = lambda request: {"scores": {}, "filtered_turn": [{"start": a, "end": b} for a, b in votes.pop(0)]}

    line = json.loads(humdial("segment", tmp_path / "talk.wav").stdout)
    assert line == {"id": "talk", "filtered_turn": [{"start": 0, "end": 4}, {"start": 7, "end": 9}]}
    assert len(judge.requests) == 6
    assert "user 0.00 4.00 So I went there\nmodel 2.00 2.30 Mm\nuser 7.00" in judge.materials()[0]
