import base64
import json

import numpy as np
import pytest
import soundfile
from openai.types.audio import SpeechCreateParams
from openai.types.chat import ChatCompletion, ChatCompletionChunk, ChatCompletionMessageParam
from openai.types.chat.completion_create_params import CompletionCreateParams
from pydantic import TypeAdapter

from benchmarks.harness.stand_in_chat import StandInChat, tone
from challenge.common.packages import Package
from challenge.domain.challenges import find_challenge
from challenge.jobs.execution import run_due_jobs
from challenge.jobs.runs import start_run
from challenge.readers.drive_record import read_takes
from humdial import InputError, check
from tests.fixtures.tiny_testsets import KEY, all_bytes, in_the_users_language, read_lines

REQUEST, MESSAGE = TypeAdapter(CompletionCreateParams), TypeAdapter(ChatCompletionMessageParam)


def validate(request):
    """The SDK's lists are checked only as they are read."""
    REQUEST.validate_python(request)
    for message in request["messages"]:
        assert list(MESSAGE.validate_python(message)["content"])


@pytest.mark.parametrize(
    ("dialect", "stream"),
    [("openai", False), ("openai", True), ("vllm-omni", False), ("vllm-omni", True), ("dashscope", False)],
)
def test_each_dialect_gives_the_servers_speech_and_words_despite_faults(run, dialogues, out, dialect, stream):
    with StandInChat(dialect=dialect, words=in_the_users_language) as server:
        cut_stream = "unfinished" if stream or dialect == "dashscope" else "503"
        server.faults += ["", "drop", "", cut_stream, "html", "mute"]
        record = run(url=server.url, dialect=dialect, voice="Ada", options={"stream": stream})

    assert (record.is_complete, record.failed_tries, len(server.requests)) == (True, 4, 12 + 4)
    assert record.usage == {"input_tokens": 6 * (100 + 300), "output_tokens": 12 * 20}
    result = check(out, "humdial-track1", testset=dialogues)
    assert (result.errors, result.warnings) == ([], [])
    [line] = read_lines(out / "zh/HD-Track1-T2.jsonl")
    assert [turn["response_text"] for turn in line["turns"]] == ["这是模拟的第 1 条回复。", "这是模拟的第 2 条回复。"]
    for path in out.rglob("*.wav"):
        samples, rate = soundfile.read(path)
        assert rate == server.rate
        np.testing.assert_allclose(samples, tone(rate).samples, atol=1e-4)
    last = server.requests[-1].body
    assert (last if dialect == "vllm-omni" else last["audio"])["voice"] == "Ada"
    for body in server.sent:
        (ChatCompletionChunk if body["object"].endswith("chunk") else ChatCompletion).model_validate(body)
    if dialect != "vllm-omni":  # whose voice lies outside `audio`, which the SDK does not allow
        validate(last)


def test_a_dialect_is_found_once_from_what_the_server_refuses(run):
    with StandInChat(dialect="dashscope", words=in_the_users_language) as server:
        record = run(url=server.url, sample=2)
    assert (record.is_complete, record.failed_tries, record.system["dialect"]) == (True, 0, "dashscope")
    assert len(server.requests) == 2 + 4


def test_a_voice_that_sends_only_a_header_has_failed(run, server):
    lengths = iter([0, 0.3, 0.3])
    server.speak = lambda text: tone(22_050, next(lengths))
    record = run(kind="cascade", sample=1)
    assert (record.is_complete, record.failed_tries) == (True, 1)


def test_the_history_is_the_users_audio_and_the_systems_own_words(run, server, dialogues):
    run(instructions="Be kind.", tasks=["task1"], sample=1)
    system, first, reply, second = server.requests[1].body["messages"]
    language = "zh" if "这" in reply["content"] else "en"

    assert system == {"role": "system", "content": "Be kind."}
    assert reply == {"role": "assistant", "content": in_the_users_language([first])}
    for turn, message in enumerate([first, second], 1):
        [part] = message["content"]
        heard = base64.b64decode(part["input_audio"]["data"])
        assert heard == (dialogues / language / f"d1_{language}_0_{turn}.wav").read_bytes()


def test_a_cascade_goes_from_test_set_to_score(transactional_db, humdial, stand_in, server, dialogues, out, tmp_path):
    stand_in.score = lambda material, dimension, levels: 3 if "2" in material else 1
    server.faults += ["", "drop", "", "", "429", "", "", "html"]
    system = ["--kind", "cascade", "--url", server.url, "--model", "stand-in"]
    driven = humdial("drive", dialogues, out, "--protocol", "humdial-track1", *system)

    assert driven.exit_code == 0, driven.output
    assert "6 takes will send 0.00 hours of audio (00:03). One is tried first." in driven.stderr
    assert "Failed tries: 3." in driven.stdout
    assert KEY not in driven.output and KEY.encode() not in all_bytes(out)
    sent = [request.body for request in server.requests]
    assert "TELLING" not in str(sent) and {body["filename"] for body in sent if "file" in body} == {"speech.wav"}
    validate(next(body for body in sent if len(body.get("messages", ())) == 3))
    TypeAdapter(SpeechCreateParams).validate_python(next(body for body in sent if "input" in body))
    assert {soundfile.info(path).frames for path in out.rglob("*.wav")} == {len(tone(22_050).samples)}

    humdial("create", "Lab", "--protocol", "humdial-track1")
    humdial("import", "testset", "Lab", dialogues)
    imported = humdial("import", "submission", "Lab", out, "--team", "Cascade")
    assert imported.exit_code == 0 and "warning:" not in imported.output
    start_run(find_challenge("Lab"), stages=["judge"])
    run_due_jobs()
    humdial("export", "Lab", "--out", tmp_path / "results.json")
    [row] = json.loads((tmp_path / "results.json").read_text(encoding="utf-8"))["leaderboard"]
    assert row["figures"]["overall"]["T1"]["value"] == 3


def test_a_cascades_key_goes_only_to_its_own_server(run, server, monkeypatch):
    monkeypatch.setenv("HUMDIAL_SYSTEM_SPEECH_KEY", "sk-for-the-voice")
    server.words = lambda messages: "<think>Secretly.</think>" + "Long. " * 1000
    with StandInChat() as other:
        record = run(kind="cascade", sample=1, options={"transcriber_url": other.url, "speech_url": other.url})

    assert record.usage["characters"] == 2 * len(("Long. " * 1000).strip())
    assert {(each.route, each.key) for each in other.requests} == {
        ("/audio/transcriptions", ""),
        ("/audio/speech", "sk-for-the-voice"),
    }
    spoken = [each.body["input"] for each in other.requests if "input" in each.body]
    assert max(map(len, spoken)) <= 4096 and " ".join(spoken[:2]) == ("Long. " * 1000).strip()


def test_a_reply_that_the_server_cut_short_is_kept_and_noted(run, server, out):
    server.faults += ["", "length"]
    run(sample=1)
    with Package(out) as package:
        [take] = read_takes(package)
    assert [(event.kind, event.turn) for event in take.events] == [("cut_off", 1)]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"key": "sk-the-wrong-key"}, "refused the key"),
        ({"model": "other"}, "has no model “other”"),
        ({"dialect": "klingon"}, "It has: openai, vllm-omni, dashscope"),
        ({"options": {"speeks": False}}, "speeks"),
        ({"url": "localhost:80"}, "must look like"),
        ({"key": "two words"}, "holds a space"),
        ({"tasks": ["task9"]}, "no task “task9”"),
        ({"protocol": "humdial-track2"}, "These kinds suit it: command, gemini-live, moshi, openai-live, realtime"),
    ],
)
def test_a_wrong_setting_stops_the_drive_at_once(run, server, settings, words):
    with pytest.raises(InputError, match=words) as caught:
        run(**settings)
    assert len(server.requests) <= 1 and "wrong-key" not in str(caught.value)
