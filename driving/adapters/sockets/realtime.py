"""OpenAI's Realtime protocol, in its GA and beta names, and as DashScope serves it."""

import json
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

import httpx

from challenge.common import limits
from challenge.common.problems import Message
from challenge.services.http import Misconfigured, Unavailable
from driving.adapters.sockets.base import (
    READY,
    REPLY_DONE,
    SocketStream,
    SocketSystem,
    TurnOptions,
    decode,
    encode,
    find,
    given,
    merged,
)
from driving.adapters.sockets.connection import Json, socket_address
from driving.clock.loudspeaker import WIDTH
from driving.interfaces.settings import SystemSettings
from driving.interfaces.stream import Notice, Signal, Sound, Stop

RATE = 24_000
DASHSCOPE_RATE_IN = 16_000
SHORTEST_COMMIT_SECONDS = 0.1
_CREATED = Notice("created")
_TRUNCATE = "truncate_"  # begins the ids of our events, so that an error can be traced to one


class RealtimeStream(SocketStream):
    rate_out = RATE
    system: "Realtime"

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._interrupts = True
        self._responses: set[str] = set()
        self._dropped: set[str] = set()
        self._worded: set[str | None] = set()  # the items whose words came in pieces
        self._truncates = self._unanswered_truncates = 0

    async def start(self) -> None:
        await self.wait_for(_CREATED)
        self.system.recognise(self.session)
        asked = merged(self._session_to_ask(), self.system.options.session)
        await self.connection.send({"type": "session.update", "session": asked})
        await self.wait_for(READY)
        self._interrupts = (_detection(asked) | _detection(self.session)).get("interrupt_response") is not False
        self._take_formats(merged(asked, self.session))

    async def send(self, pcm: bytes) -> None:
        await self.connection.send({"type": "input_audio_buffer.append", "audio": encode(pcm)})

    async def send_turn(self, pcm: bytes, prompt: str) -> None:
        if pcm or not prompt:
            await self.send_all(pcm.ljust(round(SHORTEST_COMMIT_SECONDS * self.system.rate_in) * WIDTH, b"\0"))
            await self.connection.send({"type": "input_audio_buffer.commit"})
        if prompt:
            item = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": prompt}]}
            await self.connection.send({"type": "conversation.item.create", "item": item})
        await self.connection.send({"type": "response.create"})

    async def stopped(self, reply: str, played_seconds: float) -> None:
        if not reply:
            return
        self._truncates += 1
        self._unanswered_truncates += 1
        await self.connection.send(
            {
                "type": "conversation.item.truncate",
                "event_id": f"{_TRUNCATE}{self._truncates}",
                "item_id": reply,
                "content_index": 0,
                "audio_end_ms": int(played_seconds * 1000),
            }
        )

    def read(self, message: bytes) -> Iterator[Signal]:
        event = json.loads(message)
        response = event.get("response_id") or find(event, "response", "id")
        if response:
            self._responses.add(response)
        match event["type"].replace(".output_", "."):  # the beta names are the GA names without it
            case "session.created":
                self.keep_session(event.get("session"))
                yield _CREATED
            case "session.updated":
                self.keep_session(event.get("session"))
                yield READY
            case "response.created":
                self._dropped.discard(response)
            case "response.audio.delta" if response not in self._dropped:
                yield Sound(decode(event["delta"]), event.get("item_id") or "")
            case "response.audio_transcript.delta" | "response.text.delta" if response not in self._dropped:
                self._worded.add(event.get("item_id"))
                yield self.words(event["delta"])
            case "response.audio_transcript.done" if response not in self._dropped:
                if event.get("item_id") not in self._worded and event.get("transcript"):
                    yield self.words(event["transcript"])
                self._worded.discard(event.get("item_id"))
            case "input_audio_buffer.speech_started" if self._interrupts:
                self._dropped |= self._responses
                yield Stop()
            case "input_audio_buffer.speech_started":
                yield Notice("user_heard")
            case "input_audio_buffer.speech_stopped":
                yield Notice("user_done")
            case "conversation.item.truncated":
                self._unanswered_truncates -= 1
            case "response.done":
                yield from self._read_end(event.get("response") or {})
            case "error":
                yield self._read_error(event.get("error") or event)

    def _read_end(self, response: Json) -> Iterator[Signal]:
        usage, status = response.get("usage"), response.get("status")
        self.count(input_tokens=find(usage, "input_tokens"), output_tokens=find(usage, "output_tokens"))
        reason = self.connection.excerpt(find(response, "status_details", "reason") or "")
        if status == "failed":
            raise self.connection.failure(find(response, "status_details", "error") or status)
        if status == "cancelled" and self.marks_turns:
            yield Stop()  # we cancel nothing, so its own detector did
        if status == "incomplete":
            yield Notice("cut_off", reason)
        yield Notice(REPLY_DONE)

    def _read_error(self, error: Json) -> Notice:
        """Raises, unless the error leaves what the user hears as it is."""
        failure, cause = self.connection.failure(error), find(error, "event_id")
        # A server that has no truncate may not say which event it refuses.
        may_be_truncate = not cause and self._unanswered_truncates > 0 and type(failure) is Unavailable
        if str(cause).startswith(_TRUNCATE) or (may_be_truncate and find(error, "type") != "server_error"):
            self._unanswered_truncates -= 1
        elif self.marks_turns or find(error, "code") != "conversation_already_has_active_response":
            raise failure
        return Notice("error", failure.message.params["words"])

    def _session_to_ask(self) -> Json:
        settings = self.settings
        detection = None if self.marks_turns else {"type": "server_vad", **settings.turn_detection}
        if self.system.dialect != "ga":
            return {
                "modalities": ["text", "audio"],
                "input_audio_format": "pcm16",
                "output_audio_format": "pcm16",
                "turn_detection": detection,
                **given(instructions=settings.instructions, voice=settings.voice),
            }
        pcm = {"type": "audio/pcm", "rate": RATE}
        return {
            "type": "realtime",
            "output_modalities": ["audio"],
            "audio": {
                "input": {"format": pcm, "turn_detection": detection},
                "output": {"format": pcm, **given(voice=settings.voice)},
            },
            **given(instructions=settings.instructions),
        }

    def _take_formats(self, session: Json) -> None:
        """Audio in another format than we think would be scored as noise, or at the wrong speed."""
        heard, spoken = (find(session, "audio", side, "format") for side in ("input", "output"))
        names = [find(heard, "type"), find(spoken, "type")]
        names += [session.get("input_audio_format"), session.get("output_audio_format")]
        self.rate_out = find(spoken, "rate") or RATE
        if (
            any(name not in (None, "audio/pcm", "pcm", "pcm16", "pcm24") for name in names)
            or find(heard, "rate") not in (None, self.system.rate_in)
            or self.rate_out not in range(limits.AUDIO_RATES[0], limits.AUDIO_RATES[1] + 1)
        ):
            formats = json.dumps([each for each in (heard, spoken, *names[2:]) if each])
            raise Misconfigured(Message("The system uses audio that the driver cannot: %(words)s", words=formats))


def _detection(session: Json) -> Json:
    return find(session, "audio", "input", "turn_detection") or session.get("turn_detection") or {}


class Realtime(SocketSystem):
    Options = TurnOptions
    takes_prompts = True
    dialects = ("ga", "beta", "dashscope")
    stream_type = RealtimeStream
    example, path = "wss://api.openai.com", "/v1/realtime"

    def __init__(self, settings: SystemSettings) -> None:
        super().__init__(settings)
        self._is_known = False
        self._beta_dialect = "dashscope" if settings.model.lower().startswith("qwen") else "beta"
        self.rate_in = RATE
        if settings.dialect or self.url.path.startswith("/api-ws/"):
            self._adopt(settings.dialect or "dashscope")

    def recognise(self, greeting: Json) -> None:
        """With no dialect set, the server is answered in the form in which it describes its session."""
        if self._is_known:
            return
        if any(greeting.get(f"{side}_audio_format") in ("pcm", "pcm24") for side in ("input", "output")):
            self._adopt("dashscope")  # Nobody else has these names.
        elif "type" not in greeting and greeting.keys() & {"modalities", "input_audio_format"}:
            self._adopt(self._beta_dialect)

    @asynccontextmanager
    async def connect(self, *, marks_turns: bool = False) -> AsyncIterator[SocketStream]:
        """Until the dialect is known, a server that refuses the GA form is asked again in the beta form."""
        is_guess = not self._is_known
        async with AsyncExitStack() as stack:
            try:
                stream = await stack.enter_async_context(super().connect(marks_turns=marks_turns))
            except Misconfigured as refusal:
                is_about_form = type(refusal) is Misconfigured and refusal.message.params.get("status", 400) == 400
                if not (is_guess and is_about_form) or self.dialect == "dashscope":
                    raise
                beta = Realtime(self.settings.model_copy(update={"dialect": self._beta_dialect}))
                try:
                    stream = await stack.enter_async_context(beta.connect(marks_turns=marks_turns))
                except Misconfigured:
                    raise refusal from None
            self._adopt(stream.system.dialect)
            yield stream

    def _adopt(self, dialect: str) -> None:
        self.dialect, self._is_known = dialect, True
        self.rate_in = DASHSCOPE_RATE_IN if dialect == "dashscope" else RATE

    def address(self) -> httpx.URL:
        url = socket_address(self.settings, self.path, self.example)
        if url.host.endswith(".aliyuncs.com"):
            url = socket_address(self.settings, f"/api-ws{self.path}", self.example)
        return url.copy_set_param("model", self.settings.model) if self.settings.model else url

    def headers(self) -> Mapping[str, str]:
        return {**super().headers(), **({"OpenAI-Beta": "realtime=v1"} if self.dialect == "beta" else {})}
