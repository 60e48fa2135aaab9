"""A stand-in for OpenAI Live, at 24 kHz."""

from base64 import b64decode, b64encode
from typing import Any

from benchmarks.harness.stand_in_streams.session import ContinuousSession


class LiveSession(ContinuousSession):
    async def take(self, message: Any) -> None:
        event = self.read(message)
        match event["type"]:
            case "session.start":
                self.settings = {"id": "live_1", "expires_at": 2**31, "status": "active", **event["session"]}
                await self.emit("session.started", session=self.settings)
            case "session.input_audio.append":
                spoken = await self.step(b64decode(event["audio"]))
                await self.send({"type": "session.output_audio.delta", "delta": b64encode(spoken).decode()})
            case "session.close":
                usage = {"seconds": int(self.seconds_heard) + 1}
                await self.emit("session.closed", reason="close_requested", session=self.settings, usage=usage)

    async def say(self, text: str) -> None:
        at = round(self.seconds_heard * 1000)
        await self.emit("session.output_transcript.delta", delta=text, start_ms=at, end_ms=at)

    async def report(self, code: str, words: str) -> None:
        await self.emit("error", error={"type": code, "code": code, "message": words})

    async def emit(self, kind: str, **fields: Any) -> None:
        await self.send({"type": kind, "event_id": "event", **fields})
