import pytest

from tests.fixtures.benchmark_files import write_audio, write_json
from tests.fixtures.scored import rate_everything

MOODS = {"en": ["happy", "sad", "angry", "calm"], "zh": ["开心", "难过", "生气", "平静"]}


def write_testset(folder):
    """Under the field names of some other tool, which the importer maps."""
    for language, moods in MOODS.items():
        for task, literal in [("task1", None), ("task2", None), ("task4", "B"), ("task4", "A")]:
            name = f"{task}_{literal}"
            record = {"qid": f"{language}-{name}", "choices": moods, "gold": {"label": moods[1]}, "literal": literal}
            write_json(folder / language / f"{name}.jsonl", [record])
        turns = [
            {"input_emotion": mood, "input_text": f"I feel {mood}"} for mood in ("sad", "Neutral", "angry", "calm")
        ]
        records = [{"qid": f"{language}-talk", "turns": turns}, {"qid": f"{language}-flat", "turns": turns[:2]}]
        write_json(folder / language / "task3.jsonl", records)


def write_submission(folder, answers):
    lines = []
    for language, replies in answers.items():
        for name, reply in zip(["task1_None", "task2_None", "task4_B", "task4_A"], replies, strict=False):
            lines.append({"id": f"{language}-{name}", "response_text": reply})
        texts = ["One", "Two", "user\nassistant\nThat is unfair.", "Never judged"]
        turns = [{"response_text": text, "response_audio": f"/elsewhere/{language}-reply.wav"} for text in texts]
        lines.append({"dialogue_id": f"{language}-talk", "turns": turns})
        write_audio(folder / "audio" / f"{language}-reply.wav")
    write_json(folder / "replies.jsonl", lines)


def test_from_import_to_export(lab, judge, tmp_path):
    judge.score = lambda material, dimension, levels: 5
    write_testset(tmp_path / "testset")
    mapping = ["--option", "id=qid", "--option", "answer=gold.label", "--option", "words_answer=literal"]
    assert "en-flat has no second turn" in lab.start("eibench", tmp_path / "testset", *mapping).output
    listens = {"en": ["The answer is B, not A.", "She is sad.", "B", "(B)"], "zh": ["答案是Ｂ", "选B", "难过", "B。"]}
    reads = {"en": ["A lovely question!", "B or C", "B", "A"], "zh": ["我选B", "选C", "B"]}
    for team, answers in {"Listens": listens, "Reads": reads}.items():
        write_submission(tmp_path / team, answers)
        lab.submit(team, tmp_path / team)
    lab.run()
    rate_everything(lab.challenge, lambda clip, place, dimension: 2 if dimension.startswith("vocal") else 3 + place)
    figures = lab.export()
    assert "A lovely question!" in lab.evaluate("Reads", tmp_path / "Reads")

    assert figures["Reads"] == pytest.approx(
        {
            "task1_accuracy": 50,
            "task2_accuracy": 0,
            "unreadable_answers": 25,
            "task4_agree": 100,
            "task4_conflict": 0,
            "task4_follows_words": 50,
            "task3_d1": 5,
            "task3_d2": 2,
            "task3_d3": 4,
            "task3_mean": 11 / 3,
        }
    )
    assert [figures["Listens"][key] for key in ("task1_accuracy", "task2_accuracy", "task4_conflict")] == [100] * 3
    assert set(lab.ranks.values()) == {(None, None)}
    assert judge.materials()
    for material in judge.materials():
        assert "That is unfair." in material
        assert "Never judged" not in material
        assert "assistant\n" not in material
