from itertools import pairwise

import pytest

from challenge.services.http import Misconfigured, Unavailable
from judging.maths.timing import Span
from judging.speech.transcribers import Transcriber
from tests.fixtures.stand_in_transcriber import localai, openai, transcription_server, vllm
from tests.fixtures.voices import timeline

KEY = "sk-very-secret"
AUDIO = timeline(60)


def transcribe(answer, language="en"):
    with transcription_server(lambda seconds: answer) as server:
        return Transcriber("parakeet", server.url, KEY).transcribe(AUDIO, [Span(10.15, 10.85)], language)


def test_only_speech_is_sent_and_words_return_to_the_recordings_clock():
    with transcription_server() as server:
        speech = [Span(5.15, 5.85), Span(40.15, 40.85)]
        words = Transcriber("parakeet", server.url + "/", KEY).transcribe(AUDIO, speech, "en-us")
    assert words == [("word0", 5.15, 5.5), ("word1", 5.5, 6), ("word2", 40.15, 40.5), ("word3", 40.5, 41)]
    assert server.requests == [
        {
            "path": "/v1/audio/transcriptions",
            "key": f"Bearer {KEY}",
            "model": "parakeet",
            "language": "en",
            "temperature": "0",
            "response_format": "verbose_json",
            "timestamp_granularities[]": "word",
            "seconds": 2,
        }
    ]


def test_a_server_on_this_machine_is_not_asked_through_a_proxy(monkeypatch):
    with transcription_server() as proxy, transcription_server() as server:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        Transcriber("parakeet", server.url).check()
    assert (len(proxy.requests), len(server.requests)) == (0, 1)


def test_silence_is_never_sent():
    with transcription_server() as server:
        assert Transcriber("parakeet", server.url).transcribe(AUDIO, [], "en") == []
    assert server.requests == []


def test_speech_that_the_recogniser_skipped_is_sent_again():
    with transcription_server(
        lambda seconds: (200, {"text": "a", "words": [{"word": "a", "start": 0, "end": 1}]})
    ) as s:
        words = Transcriber("parakeet", s.url).transcribe(AUDIO, [Span(5.15, 5.85), Span(40.15, 40.85)], "en")
    assert words == [("a", 5.15, 6), ("a", 40.15, 41)]


@pytest.mark.parametrize(
    "body",
    [
        {"words": [{"word": "hello", "start": 0, "end": 1}], "segments": None},
        {"words": None, "segments": [{"text": "x", "words": [{"word": " hello", "start": 0, "end": 1}]}]},
        {"segments": [{"text": " hello", "start": 0, "end": 1}]},
        {"words": [{"word": "hello"}]},
        {},
    ],
)
def test_the_layouts_of_different_servers_read_alike(body):
    assert transcribe((200, {"text": "hello", **body})) == [("hello", 10.15, 11)]


SPEECH = [Span(2.15, 4.85), Span(12.15, 16.85)]


@pytest.mark.parametrize(
    ("product", "model", "language_field"),
    [
        (vllm, "parakeet", "language"),
        (localai, "parakeet", "language"),
        (openai, "gpt-4o-transcribe", "language"),
        (openai, "gpt-transcribe", "languages[]"),
    ],
)
def test_without_word_times_each_stretch_is_heard_alone_and_once(product, model, language_field):
    with transcription_server(product=product) as server:
        words = Transcriber(model, server.url).transcribe(AUDIO, SPEECH, "en")
        server.requests.clear()
        assert Transcriber(model, server.url).transcribe(AUDIO, SPEECH, "en") == words
    first = [(f"word{n}", max(2 + n / 2, 2.15), 2.5 + n / 2) for n in range(6)]
    assert words == first + [(f"word{n}", max(12 + n / 2, 12.15), 12.5 + n / 2) for n in range(10)]
    assert [(request["seconds"], request[language_field]) for request in server.requests] == [(3, "en"), (5, "en")]


def test_a_chinese_phrase_is_spread_over_its_characters():
    words = transcribe((200, {"text": "“你好”，我在用GPT-5呢。"}), "zh")
    assert [word.text for word in words] == ["“你", "好”，", "我", "在", "用", "GPT-5", "呢。"]
    assert all(10.15 <= before.start <= before.end == after.start <= 11 for before, after in pairwise(words))


@pytest.mark.parametrize(("product", "sent"), [(vllm, None), (localai, "whisper-1")])
def test_with_no_model_named_the_server_uses_its_own(monkeypatch, product, sent):
    with transcription_server(product=product) as server:
        monkeypatch.setenv("HUMDIAL_ASR_URL", server.url)
        assert len(Transcriber.from_environment().transcribe(AUDIO, SPEECH, "en")) == 16
    assert server.requests[-1].get("model") == sent


def test_a_server_that_has_no_model_of_its_own_asks_for_a_name(monkeypatch):
    with transcription_server(product=openai) as server:
        monkeypatch.setenv("HUMDIAL_ASR_URL", server.url)
        with pytest.raises(Misconfigured, match=r"set HUMDIAL_ASR_MODEL.*provide a model"):
            Transcriber.from_environment().check()


def test_chinese_comes_out_simplified():
    body = {"text": "這個", "words": [{"word": "這個時間", "start": 0, "end": 1}]}
    assert transcribe((200, body), "zh") == [("这个时间", 10.15, 11)]


@pytest.mark.parametrize(
    ("answer", "error", "cause"),
    [
        ((401, f"bad key {KEY}"), Misconfigured, "refused the key"),
        ((404, f"no such model for {KEY}"), Misconfigured, "HTTP 404: no such model"),
        ((200, "<html>"), Misconfigured, "not a transcript"),
        ((429, {"error": {"code": "insufficient_quota"}}), Misconfigured, "insufficient_quota"),
        ((429, "slow down"), Unavailable, "HTTP 429"),
        ((503, "loading"), Unavailable, "HTTP 503"),
    ],
)
def test_faults_name_their_cause_and_never_the_key(answer, error, cause):
    with pytest.raises(error, match=cause) as raised:
        transcribe(answer)
    assert KEY not in str(raised.value)


def test_a_signature_tells_servers_and_folders_apart_without_naming_them():
    servers = [Transcriber("parakeet", f"http://{host}.invalid/v1", KEY) for host in ("private-a", "private-b")]
    signatures = {each.signature for each in [*servers, Transcriber("/private-a/parakeet"), Transcriber("parakeet")]}
    assert len(signatures) == 4
    assert all(signature.startswith("parakeet ") and "private" not in signature for signature in signatures)


def test_a_server_that_has_gone_is_worth_another_try():
    with transcription_server() as server:
        pass
    with pytest.raises(Unavailable, match="cannot be reached"):
        Transcriber("parakeet", server.url).check()
