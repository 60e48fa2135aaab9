"""Each kind against its stand-in, over real sockets. Nothing here depends on how promptly the machine runs."""

import asyncio
import json
import logging
import socket
from contextlib import ExitStack
from functools import cache

import numpy as np
import pytest
from pydantic import TypeAdapter

from benchmarks.harness.stand_in_streams import KINDS, Script, StandInStream, tone
from benchmarks.harness.stand_in_streams.gemini_live import GeminiSession
from benchmarks.harness.stand_in_streams.realtime import RealtimeSession
from challenge.common.problems import InputError
from challenge.services import http
from driving.adapters.sockets import connection
from driving.clock import open_line, play
from driving.interfaces.settings import SystemSettings
from driving.interfaces.speech import Speech
from driving.interfaces.system import make_system
from driving.interfaces.turns import Turn

KEY = "sk-a-key-of-the-test"
QUICK = {"delay": 0.1, "stop_delay": 0.02}
WORD = Speech.from_pcm(tone(0.16, 16000), 16000)
VARIANTS = [(kind, "") for kind in KINDS] + [("realtime", "beta"), ("realtime", "dashscope")]


def system_for(stand_in, **settings):
    usual = {"url": stand_in.url, "model": stand_in.model, "key": stand_in.key, "max_lateness": 60}
    return make_system(SystemSettings(kind=stand_in.kind, **usual | settings))


def together(works):
    async def gather():
        return await asyncio.gather(*works, return_exceptions=True)

    return asyncio.run(gather())


def loud_seconds(speech):
    return np.count_nonzero(np.abs(speech.samples) > 0.1) / np.mean(np.abs(WORD.samples) > 0.1) / speech.rate


@cache
def sdk_types(kind, dialect):
    """The makers' own types of what the client sends, and of what the server does."""
    if kind == "gemini-live":
        from google.genai.types import LiveClientMessage as Client
        from google.genai.types import LiveServerMessage as Server
    elif kind == "openai-live":
        from openai.types.live import ClientEvent as Client
        from openai.types.live import ServerEvent as Server
    elif dialect:
        from openai.types.beta.realtime import RealtimeClientEvent as Client
        from openai.types.beta.realtime import RealtimeServerEvent as Server
    else:
        from openai.types.realtime import RealtimeClientEvent as Client
        from openai.types.realtime import RealtimeServerEvent as Server
    return TypeAdapter(Client), TypeAdapter(Server)


def check_with_sdk(stand_in, dialect):
    if stand_in.kind == "moshi":
        return
    for session in stand_in.sessions:
        # Google's client sends this part of the setup, but has its type apart.
        if detection := session.received[0].get("setup", {}).pop("realtimeInputConfig", None):
            from google.genai.types import RealtimeInputConfig

            RealtimeInputConfig.model_validate(detection)
        for adapter, events in zip(sdk_types(stand_in.kind, dialect), (session.received, session.sent), strict=True):
            assert events
            for event in events:
                adapter.validate_json(json.dumps(event))


async def interrupt(system):
    """Cuts in once the reply can be heard, and listens until the next has begun."""
    async with asyncio.timeout(60), open_line(system) as line:
        await line.say(WORD)
        while not line.audible(0):
            await line.wait(0.02)
        await line.say(WORD)
        while "".join(event.text for event in line.call.events).count("reply.") < 2:
            await line.wait(0.02)
        return await line.recording()


async def converse(system):
    async with system.dialogue() as dialogue:
        return [await dialogue.reply(Turn(speech)) for speech in (WORD, Speech(WORD.samples[:800], WORD.rate))]


def on_every_variant(talk, script, **settings):
    with ExitStack() as stack:
        stand_ins = [
            stack.enter_context(StandInStream(kind, Script(dialect=dialect or "ga", **script), key=KEY))
            for kind, dialect in VARIANTS
        ]
        systems = [
            system_for(stand_in, dialect=dialect, **settings, **({} if kind == "moshi" else {"instructions": "Hi."}))
            for stand_in, (kind, dialect) in zip(stand_ins, VARIANTS, strict=True)
        ]
        return dict(zip(VARIANTS, zip(stand_ins, together(map(talk, systems)), strict=True), strict=True))


@pytest.fixture(scope="module")
def interrupted():
    return on_every_variant(interrupt, QUICK | {"reply": tone(30), "piece_seconds": 15, "late_pieces": 1})


@pytest.fixture(scope="module")
def dialogues():
    return on_every_variant(converse, QUICK | {"reply": tone(0.24)}, options={"quiet_seconds": 0.2})


@pytest.mark.parametrize("variant", VARIANTS)
def test_full_duplex_with_an_interruption(interrupted, variant):
    (stand_in, recording), (kind, dialect) = interrupted[variant], variant
    assert loud_seconds(recording.speech) > 0.02
    assert "A simulated reply." in [event.text[:18] for event in recording.events]
    marks = [event.kind for event in recording.events if event.kind in ("onset", "stop")]
    assert marks == (["onset", "stop", "onset"] if kind in ("realtime", "gemini-live") else [])
    check_with_sdk(stand_in, dialect)


@pytest.mark.parametrize("dialect", ["", "beta", "dashscope"])
def test_realtime_is_told_how_much_was_played_and_may_refuse_that(interrupted, dialect):
    stand_in, recording = interrupted["realtime", dialect]
    (truncate,) = [event for event in stand_in.sessions[0].received if event["type"] == "conversation.item.truncate"]
    onset, stop, _ = [event.at for event in recording.events if event.kind in ("onset", "stop")]
    assert (truncate["item_id"], truncate["audio_end_ms"]) == ("item_1", pytest.approx(1000 * (stop - onset), abs=2))
    assert ("error" in [event.kind for event in recording.events]) == (dialect == "dashscope")
    assert recording.session["instructions"] == "Hi."
    assert "id" not in recording.session
    assert ("OpenAI-Beta" in stand_in.requests[0].headers) == (dialect == "beta")


def test_late_audio_of_a_dropped_reply_is_not_played(interrupted):
    _, recording = interrupted["realtime", ""]
    marks = [event.kind for event in recording.events if event.kind in ("onset", "stop", "user_done")]
    assert marks == ["user_done", "onset", "stop", "user_done", "onset"]


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_dialogue_keeps_one_connection(dialogues, variant):
    (stand_in, replies), (kind, dialect) = dialogues[variant], variant
    assert [reply.text for reply in replies] == ["A simulated reply."] * 2
    assert [loud_seconds(reply.speech) for reply in replies] == pytest.approx([0.24] * 2, abs=0.02)
    assert len(stand_in.sessions) == 1
    if kind in ("realtime", "gemini-live"):
        assert [reply.usage for reply in replies] == [{"input_tokens": 10, "output_tokens": 20}] * 2
        assert stand_in.sessions[0].seconds_heard == pytest.approx(0.26 if kind == "realtime" else 0.21)
    check_with_sdk(stand_in, dialect)


@pytest.mark.parametrize("kind", ["realtime", "gemini-live"])
def test_a_question_in_writing_goes_with_the_speech_or_alone(kind):
    async def ask(system):
        async with system.dialogue() as dialogue:
            return [await dialogue.reply(Turn(speech, "A or B?")) for speech in (WORD, None)]

    with StandInStream(kind, Script(reply=tone(0.1))) as stand_in:
        replies = asyncio.run(ask(system_for(stand_in)))
        with pytest.raises(http.Misconfigured, match="in writing"):
            asyncio.run(ask(system_for(stand_in, options={"turns": "silence"})))
    assert [reply.text for reply in replies] == ["A simulated reply."] * 2
    assert json.dumps(stand_in.sessions[0].received).count("A or B?") == 2
    check_with_sdk(stand_in, "")


def test_a_server_that_keeps_its_own_detector_is_driven_only_by_silence():
    options = {"session": {"audio": {"input": {"turn_detection": {"type": "server_vad"}}}}, "quiet_seconds": 0.5}
    with StandInStream("realtime", Script(**QUICK, reply=tone(0.1))) as stand_in:
        ways = ("marked", "silence")
        error, replies = together(converse(system_for(stand_in, options=options | {"turns": way})) for way in ways)
    assert (type(error), "“silence”" in str(error)) == (http.Misconfigured, True)
    assert [reply.text for reply in replies] == ["A simulated reply."] * 2


def test_realtime_answers_a_beta_server_in_its_own_form_unless_told_otherwise():
    with StandInStream("realtime", Script(dialect="beta")) as stand_in:
        unset, told = together(play(system_for(stand_in, dialect=dialect), WORD) for dialect in ("", "ga"))
    assert unset.session["turn_detection"] == {"type": "server_vad"}
    assert type(told) is http.Misconfigured


@pytest.mark.parametrize(
    ("greeting", "dialect"), [({}, "beta"), ({"output_audio_format": "pcm24"}, "dashscope")], ids=["bare", "pcm24"]
)
def test_realtime_finds_the_dialect_and_so_the_rate(monkeypatch, greeting, dialect):
    emit = RealtimeSession.emit

    def greet_so(self, kind, **fields):
        return emit(self, kind, **({"session": greeting} if kind == "session.created" else fields))

    monkeypatch.setattr(RealtimeSession, "emit", greet_so)
    with StandInStream("realtime", Script(dialect=dialect)) as stand_in:
        asyncio.run(play(system := system_for(stand_in), WORD))
    assert (system.dialect, stand_in.sessions[-1].seconds_heard) == (dialect, pytest.approx(WORD.seconds))


def test_realtime_keeps_words_that_come_only_as_a_whole(monkeypatch):
    emit = RealtimeSession.emit_part

    async def only_whole(self, name, **fields):
        if name == "audio.done":
            await emit(self, "audio_transcript.done", transcript="A simulated reply.")
        if name != "audio_transcript.delta" or self.replies == 1:
            await emit(self, name, **fields)

    monkeypatch.setattr(RealtimeSession, "emit_part", only_whole)
    with StandInStream("realtime", Script(reply=tone(0.1))) as stand_in:
        replies = asyncio.run(converse(system_for(stand_in)))
    assert [reply.text for reply in replies] == ["A simulated reply."] * 2


def test_the_end_of_an_interrupted_gemini_turn_is_no_empty_reply(monkeypatch):
    answer = GeminiSession.answer

    async def interrupt_first(self):
        await self.emit(interrupted=True)
        await self.end_turn()
        await answer(self)

    monkeypatch.setattr(GeminiSession, "answer", interrupt_first)
    with StandInStream("gemini-live", Script(reply=tone(0.1))) as stand_in:
        replies = asyncio.run(converse(system_for(stand_in)))
    assert [reply.text for reply in replies] == ["A simulated reply."] * 2


def test_realtime_plays_on_if_the_session_is_not_to_be_interrupted():
    with StandInStream("realtime", Script(**QUICK, reply=tone(30), piece_seconds=30)) as stand_in:
        (recording,) = together([interrupt(system_for(stand_in, turn_detection={"interrupt_response": False}))])
    assert [event.kind for event in recording.events if event.kind in ("onset", "stop")] == ["onset"]


def test_a_format_that_the_driver_would_misread_is_refused():
    session = {"audio": {"output": {"format": {"type": "audio/pcmu"}}}}
    with StandInStream("realtime") as stand_in, pytest.raises(http.Misconfigured, match="audio/pcmu"):
        asyncio.run(play(system_for(stand_in, options={"session": session}), WORD))


def test_openai_live_reports_the_time_that_it_bills():
    with StandInStream("openai-live") as stand_in:
        assert asyncio.run(play(system_for(stand_in), WORD)).usage == {"seconds": 1}


FAILURES = {
    "drop": http.Unavailable,
    "close": http.Unavailable,
    "rubbish": http.Unavailable,
    "error": http.Unavailable,
    "rate-limit": http.Throttled,
    "429": http.Throttled,
    "503": http.Unavailable,
    "404": http.Misconfigured,
    "307": http.Misconfigured,
}


@pytest.mark.parametrize("kind", KINDS)
def test_no_fault_becomes_silence(kind):
    with StandInStream(kind, Script(fault_at=0.02)) as stand_in:
        stand_in.faults += FAILURES
        errors = together(play(system_for(stand_in), Speech(np.zeros(480_000, np.float32), 24000)) for _ in FAILURES)
    assert sorted(type(error).__name__ for error in errors) == sorted(kind.__name__ for kind in FAILURES.values())
    assert 1 in [error.retry_after for error in errors if "429" in str(error)]
    assert len(stand_in.requests) == len(FAILURES), "a redirect was followed"


@pytest.mark.parametrize(
    ("fault", "talk", "timeout"),
    [("stall", lambda system: play(system, WORD), 60), ("hang", converse, 0.3), ("never-ready", converse, 0.3)],
)
def test_a_server_that_stalls_fails_the_try(monkeypatch, fault, talk, timeout):
    monkeypatch.setattr(connection, "PATIENCE_SECONDS", 0.2)
    monkeypatch.setattr(connection, "CLOSING_SECONDS", 0)
    with StandInStream("realtime", Script(fault_at=0.02)) as stand_in, pytest.raises(http.Unavailable):
        stand_in.faults += [fault]
        asyncio.run(talk(system_for(stand_in, timeout=timeout)))


@pytest.mark.parametrize("kind", KINDS)
def test_a_wrong_key_is_in_no_error_and_no_log(kind, caplog):
    caplog.set_level(logging.INFO, "websockets.server")
    caplog.set_level(logging.DEBUG)
    with StandInStream(kind, key="another-key") as stand_in, pytest.raises(http.WrongKey) as raised:
        asyncio.run(play(system_for(stand_in, key=KEY, url=f"{stand_in.url}/?key={KEY}"), WORD))
    assert "[key]" in str(raised.value)
    assert KEY not in str(raised.value) + caplog.text


def test_loopback_takes_no_proxy_and_a_closed_port_is_named(monkeypatch):
    with socket.socket() as unused, StandInStream("moshi") as stand_in:
        unused.bind(("127.0.0.1", 0))
        closed = f"127.0.0.1:{unused.getsockname()[1]}"
        monkeypatch.setenv("http_proxy", f"http://{closed}")
        monkeypatch.setenv("https_proxy", f"http://{closed}")
        monkeypatch.setenv("no_proxy", "")
        recording, error = together(
            play(system_for(stand_in, url=url), WORD) for url in (stand_in.url, f"ws://{closed}")
        )
    assert recording.speech.seconds == WORD.seconds
    assert type(error) is http.Unreachable
    assert closed in str(error)


@pytest.mark.parametrize(
    ("kind", "given", "used"),
    [
        ("realtime", "ws://localhost:1", "ws://localhost:1/v1/realtime?model=m"),
        ("realtime", "https://localhost/v1/", "wss://localhost/v1/realtime?model=m"),
        ("realtime", "ws://localhost/own?version=2&model=old", "ws://localhost/own?version=2&model=m"),
        ("openai-live", "ws://localhost/v1", "ws://localhost/v1/live/sessions"),
        ("moshi", "ws://localhost:8998/?seed=1", "ws://localhost:8998/api/chat?seed=1"),
        ("gemini-live", "ws://localhost/own", "ws://localhost/own"),
    ],
)
def test_an_address_is_completed_but_never_replaced(kind, given, used):
    assert str(make_system(SystemSettings(kind=kind, url=given, model="m")).url) == used


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"kind": "realtime"}, "Give the system's address"),
        ({"kind": "realtime", "url": "localhost:8000"}, "Give the system's address"),
        ({"kind": "realtime", "url": "ws://localhost:port"}, "Give the system's address"),
        ({"kind": "gemini-live", "url": "ws://localhost"}, "needs the name of a model"),
        ({"kind": "moshi", "url": "ws://localhost", "instructions": "Be brief."}, "takes no voice"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, words):
    with pytest.raises(InputError, match=words):
        make_system(SystemSettings(**settings))
