"""OpenAI Live: audio flows both ways all the time, with no turns and no signal to stop."""

import asyncio
import json
from collections.abc import Iterator
from contextlib import suppress

from challenge.common.problems import Message
from challenge.services.http import Flagged, Misconfigured, ServiceError, Unavailable
from driving.adapters.sockets.base import (
    READY,
    SessionOptions,
    SocketStream,
    SocketSystem,
    decode,
    encode,
    find,
    given,
    merged,
)
from driving.adapters.sockets.connection import PATIENCE_SECONDS
from driving.clock.loudspeaker import WIDTH
from driving.interfaces.stream import Notice, Signal, Sound

RATE = 24_000
_FORMAT = {"type": "audio/pcm", "rate": RATE}
_CLOSED = Notice("closed")


class LiveStream(SocketStream):
    rate_out = RATE
    continuous = True
    _is_closing = False

    async def start(self) -> None:
        settings = self.settings
        session = {
            "model": settings.model,
            "audio": {"format": _FORMAT, **given(output=given(voice=settings.voice))},
            **given(instructions=settings.instructions),
            **settings.turn_detection,
        }
        asked = merged(session, self.system.options.session)
        await self.connection.send({"type": "session.start", "session": asked})
        await self.wait_for(READY)
        agreed = find(merged(asked, self.session), "audio", "format") or _FORMAT
        if (find(agreed, "type"), find(agreed, "rate")) != ("audio/pcm", RATE):
            words = json.dumps(agreed)
            raise Misconfigured(Message("The system uses audio that the driver cannot: %(words)s", words=words))

    async def send(self, pcm: bytes) -> None:
        await self.connection.send({"type": "session.input_audio.append", "audio": encode(pcm)})
        self.count(seconds=len(pcm) / WIDTH / RATE)  # until the server says what it bills

    async def finish(self) -> None:
        self._is_closing = True
        # The audio is whole by now. A missing bill is no reason to pay for it again.
        with suppress(ServiceError, TimeoutError):
            async with asyncio.timeout(PATIENCE_SECONDS):
                await self.connection.send({"type": "session.close"})
                await self.wait_for(_CLOSED)

    def read(self, message: bytes) -> Iterator[Signal]:
        event = json.loads(message)
        match event["type"]:
            case "session.started":
                self.keep_session(event.get("session"))
                yield READY
            case "session.output_audio.delta":
                yield Sound(decode(event["delta"]))
            case "session.output_transcript.delta":
                yield self.words(event["delta"])
            case "session.delegation.created":
                yield Notice("delegation")
            case "session.closed" if self._is_closing:
                self.usage = {"seconds": float(event["usage"]["seconds"])}
                yield _CLOSED
            case "session.closed":
                reason = self.connection.excerpt(str(event.get("reason")))
                kind = Flagged if reason == "content" else Unavailable
                raise kind(Message("The system ended the session early: %(words)s", words=reason))
            case "error":
                raise self.connection.failure(event.get("error"))


class OpenAILive(SocketSystem):
    Options = SessionOptions
    stream_type = LiveStream
    example, path = "wss://api.openai.com", "/v1/live/sessions"
    needs_model = True
    rate_in = RATE
