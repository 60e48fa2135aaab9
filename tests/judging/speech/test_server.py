import pytest

from judging.maths.timing import Span
from judging.speech.errors import TranscriberBusyError, TranscriberUnusableError
from judging.speech.transcribers import Transcriber
from tests.judging.speech.standin import transcription_server
from tests.judging.speech.voices import timeline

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
    ],
)
def test_the_layouts_of_different_servers_read_alike(body):
    assert transcribe((200, {"text": "hello", **body})) == [("hello", 10.15, 11)]


def test_chinese_comes_out_simplified():
    body = {"text": "這個", "words": [{"word": "這個時間", "start": 0, "end": 1}]}
    assert transcribe((200, body), "zh") == [("这个时间", 10.15, 11)]


@pytest.mark.parametrize(
    ("answer", "error", "cause"),
    [
        ((401, f"bad key {KEY}"), TranscriberUnusableError, "refused the key"),
        ((404, f"no such model for {KEY}"), TranscriberUnusableError, "HTTP 404: no such model"),
        ((200, "<html>"), TranscriberUnusableError, "not a transcript"),
        ((200, {"text": "hello"}), TranscriberUnusableError, "no word times"),
        ((429, "slow down"), TranscriberBusyError, "HTTP 429"),
        ((503, "loading"), TranscriberBusyError, "HTTP 503"),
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
    with pytest.raises(TranscriberBusyError, match="cannot be reached"):
        Transcriber("parakeet", server.url).check()
