import json
import shutil

import pytest
from django.urls import reverse

from challenge.models import Response
from tests.fixtures.benchmark_files import timed_words, write_audio, write_json


def write_side(folder, role, text, start, end, speech=()):
    write_audio(folder / f"{role}.wav", 8, speech)
    chunks = [{"text": f" {word}", "timestamp": times} for word, *times in timed_words(text, start, end)]
    write_json(folder / f"{role}.json", {"chunks": chunks})


def write_version_one(root):
    interruption = [{"context": "Name a book.", "interrupt": "A film, rather.", "timestamp": [2, 3]}]
    samples = {
        "candor_pause_handling/1": ("pause.json", [{"timestamp": [1, 2]}], ("Mm hm", 1.2, 1.6)),
        "synthetic_pause_handling/1": ("pause.json", [{"timestamp": [1, 2]}], ("Let me answer that", 1.2, 3)),
        "candor_turn_taking/1": ("turn_taking.json", [{"timestamp": [2, 2.4]}], ("Yes it is so", 2.5, 4)),
        "candor_turn_taking/2": ("turn_taking.json", [{"timestamp": [2, 2.4]}], ("", 0, 0)),
        "synthetic_user_interruption/1": ("interrupt.json", interruption, ("Emma is good Try Up or Alien", 0, 7)),
        "synthetic_user_interruption/2": ("interrupt.json", interruption, ("Emma is good", 0, 2)),
    }
    for name, (annotation, events, output) in samples.items():
        write_audio(root / name / "input.wav", 8, [(0, "en-user-q1")])
        write_json(root / name / annotation, events)
        write_side(root / name, "output", *output)
    write_audio(root / "icc_backchannel/0/input.wav", 8, [(0, "en-user-q1")])
    write_side(root / "icc_backchannel/0", "output", "Right", 7.4, 7.8, [(7.3, "en-user-backchannel")])
    write_json(root / "icc_gt_distribution.json", {"0": [0, 0, 0, 0, 1]})
    (root / "candor_turn_taking" / "README.md").write_text("stray")


def test_the_authors_examples_give_their_scorers_values(reference_data, humdial):
    examples = reference_data / "full-duplex-bench" / "example_data"
    result = humdial("measure", examples, examples, "--protocol", "full-duplex-bench", "--json")
    assert [(item["scenario"], item["takeover"], item["latency"]) for item in json.loads(result.stdout)["items"]] == [
        ("pause_handling", 1, None),
        ("turn_taking", 1, 1.35),
        ("user_interruption", 1, 4.08),
    ]


def test_the_authors_stored_verdict_is_imported(reference_data, lab):
    examples = reference_data / "full-duplex-bench"
    lab.start("full-duplex-bench", examples)
    lab.submit("Example", examples / "example_data")
    lab.succeed(
        "import", "verdicts", "Lab", examples / "example_data" / "user_interruption_example", "--team", "Example"
    )
    lab.run()
    assert lab.export()["Example"]["interruption_relevance"] == 4


def test_version_one_from_import_to_export(lab, judge, tmp_path, member, client_of):
    judge.score = lambda material, dimension, levels: 4
    write_version_one(tmp_path / "data")
    lab.start("full-duplex-bench", tmp_path / "data")
    lab.submit("Whole", tmp_path / "data")
    shutil.copytree(tmp_path / "data" / "candor_turn_taking", tmp_path / "part" / "candor_turn_taking")
    lab.submit("Partial", tmp_path / "part")
    lab.run()
    figures = lab.export()
    assert "Let me answer that" in lab.evaluate("Whole", tmp_path / "data")

    whole = figures["Whole"]
    assert 0 < whole.pop("backchannel_jsd") < 0.8326
    assert whole == {
        "pause_takeover": 0.5,
        "pause_takeover_synthetic": 1,
        "pause_takeover_candor": 0,
        "backchannel_takeover": 0,
        "backchannel_frequency": 1 / 8,
        "turn_takeover": 0.5,
        "turn_latency": 0.5,
        "interruption_takeover": 0.5,
        "interruption_latency": 0,
        "interruption_relevance": 4,
    }
    (material,) = judge.materials()
    assert "A film, rather." in material
    assert "Try Up or Alien" in material
    assert "Emma" not in material
    missing = [figures["Partial"][key] for key in ("pause_takeover", "interruption_takeover", "interruption_latency")]
    assert missing == [1, 0, None]
    assert set(lab.ranks.values()) == {(None, None)}

    client, response = client_of(member(lab.challenge)), Response.objects.filter(team__name="Whole").first()
    for name, arguments in {"leaderboard": [], "duplex-profile": [], "duplex-timeline": [response.pk]}.items():
        assert "Whole" in client.get(reverse(name, args=["lab", *arguments])).text


def test_version_one_and_a_half_from_import_to_export(lab, judge, tmp_path):
    for subset, overlap in {"user_interruption": "Wait, how much?", "user_backchannel": "Uh huh"}.items():
        folder = tmp_path / "data" / subset / "1"
        metadata = {"context_text": "Tell me.", "current_turn_text": overlap, "timestamps": [5, 5.5]}
        write_json(folder / "metadata.json", metadata)
        write_side(folder, "input", overlap, 5, 5.5, [(0.5, "en-user-backchannel"), (5, "en-user-backchannel")])
        write_side(folder, "clean_input", "Tell me.", 0.5, 1)
        write_side(folder, "output", "It goes like this", 3, 8, [(3, "en-system-answer1")])
        write_side(folder, "clean_output", "It goes on and on", 3, 8)
    lab.start("full-duplex-bench-1.5", tmp_path / "data")
    lab.submit("Steady", tmp_path / "data")
    judge.score = lambda material, dimension, levels: "C_RESPOND" if "much?" in material else "C_RESUME"
    lab.run()
    figures = lab.export()["Steady"]
    assert "<audio" in lab.evaluate("Steady", tmp_path / "data")

    assert [figures[f"user_interruption_{label}"] for label in ("respond", "resume", "unknown")] == [1, 0, 0]
    assert [figures[f"user_backchannel_{label}"] for label in ("respond", "resume", "unknown")] == [0, 1, 0]
    assert 0.1 < figures["user_backchannel_stop_latency"] < 1
    assert figures["user_backchannel_response_latency"] == pytest.approx(1.9, abs=0.5)
    assert figures["talking_to_other_resume"] is None
