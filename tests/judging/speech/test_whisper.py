import json
from pathlib import Path

import pytest
from huggingface_hub import snapshot_download

from challenge.services.http import Misconfigured
from humdial.demo.corpus.lines import samples_of
from judging.maths.likeness import tokens_of
from judging.speech.conversion import converted_whisper
from judging.speech.transcribers import Recording, Transcriber
from judging.speech.vad import find_speech
from judging.speech.whisper import MODEL_FILES
from tests.fixtures.voices import timeline, tiny_whisper


def transcribe(model, samples, language):
    return Transcriber(model).transcribe(samples, find_speech(samples), language)


def test_the_reply_after_a_broken_off_sentence_is_heard_at_its_time():
    samples = timeline(50, (samples_of("en-system-answer1", 16000)[:80_000], 4), ("en-system-ask", 40))
    words = transcribe(tiny_whisper(), samples, "en")
    first, second = ([word.text for word in words if start <= word.start < start + 6] for start in (3.8, 39.8))
    assert {"water", "salt", "yeast"} <= set(tokens_of(first))
    assert {"takes", "hours", "total"} <= set(tokens_of(second))
    assert len(first) + len(second) == len(words)


def test_recordings_that_are_heard_together_keep_their_own_words_and_times():
    files = [
        timeline(9, ("en-system-ask", 5)),
        timeline(4),
        timeline(24, ("en-system-answer1", 1)),  # needs a longer window
        timeline(6, ("en-system-repeat", 0.5)),
    ]
    together = Transcriber(tiny_whisper()).transcribe_all([Recording(each, find_speech(each)) for each in files], "en")
    assert together == [transcribe(tiny_whisper(), each, "en") for each in files]
    assert ["hours" in tokens_of(word.text for word in words) for words in together] == [True, False, False, False]


def test_a_language_that_whisper_lacks_is_detected():
    words = transcribe(tiny_whisper(), timeline(5, ("en-system-ask", 1)), "und")
    assert "hours" in tokens_of(word.text for word in words)


def test_a_ctranslate2_folder_serves_too_and_chinese_is_simplified():
    folder = converted_whisper(Path(snapshot_download(tiny_whisper(), allow_patterns=MODEL_FILES)))
    text = "".join(word.text for word in transcribe(str(folder), timeline(6, ("zh-system-third", 1)), "zh"))
    # The tiny model's other words differ between processors. In traditional characters this is 看見.
    assert "看见你的" in text


def test_silence_gives_no_words_and_loads_no_model(tmp_path):
    assert transcribe(str(tmp_path / "no model"), timeline(20), "en") == []


@pytest.mark.parametrize("files", [None, [], ["model.bin"], ["model.safetensors", "config.json"]])
def test_a_folder_without_a_usable_model_is_named(tmp_path, files):
    folder = tmp_path / "whisper"
    if files is not None:
        folder.mkdir()
    for name in files or []:
        (folder / name).write_text(json.dumps({}))
    with pytest.raises(Misconfigured, match=r"whisper cannot be loaded.*HF_ENDPOINT"):
        Transcriber(str(folder)).check()
