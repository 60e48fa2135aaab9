from benchmarks.harness.stand_in_judge import audio_of
from tests.fixtures.benchmark_files import write_audio, write_json

BASIC = ["emotion_recognition", "paralinguistic_recognition", "style_inference", "emotion_inference"]


def test_from_import_to_export(lab, judge, tmp_path, settings):
    questions = [
        {"id": task, "task": task, "options": {"A": "a sigh", "B": "a laugh"}, "answer": "B"} for task in BASIC
    ]
    dialogues = [{"id": name, "task": "dialogue", "subset": name, "profile": {"goal": "be heard"}} for name in "xy"]
    write_json(tmp_path / "testset" / "en.jsonl", questions + dialogues)
    lab.start("multi-bench", tmp_path / "testset")

    answers = [{"id": task, "response_text": "B" if task.startswith("emotion") else "A"} for task in BASIC]
    turns = [
        {"text": "I lost my job.", "audio": "user.wav", "response_text": reply, "response_audio": "reply.wav"}
        for reply in ("That hurts.", "Cheer up.", "I am here.")
    ]
    write_json(tmp_path / "Talker" / "replies.jsonl", [*answers, {"id": "x", "turns": turns}])
    write_audio(tmp_path / "Talker" / "user.wav", speech=[(0, "en-user-q1")])
    write_audio(tmp_path / "Talker" / "reply.wav")
    assert "en/dialogue: 1 items have no reply" in lab.submit("Talker", tmp_path / "Talker").output

    settings.HUMDIAL_JUDGE_AUDIO = True
    judge.score = lambda material, dimension, levels: 2 + material.count("I lost my job.")
    lab.run()
    figures = lab.export()["Talker"]
    assert "Cheer up." in lab.evaluate("Talker", tmp_path / "Talker")

    assert [figures[task] for task in BASIC] == [100, 0, 0, 100]
    # One verdict on the dialogue and one on each of its three replies. The missing dialogue costs one of each.
    assert sorted(len(audio_of(request)) for request in judge.requests) == [0, 2, 2, 2]
    assert (figures["text"], figures["voice"]) == ((5 + 1) / 2, (3 + 4 + 5 + 1) / 4)
    assert lab.table("voice_by_subset", "Talker") == [4, 1]
    groups = {column["key"]: column["group"]["en"] for column in lab.results["columns"]}
    assert (groups["emotion_inference"], groups["voice"]) == ("Basic track", "Advanced track")
    assert lab.ranks == {"Talker": (None, None)}
