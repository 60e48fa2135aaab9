"""A stand-in for a Realtime server. Each reply comes in one burst."""

from base64 import b64decode, b64encode
from typing import Any

from benchmarks.harness.stand_in_streams.session import BYTES_A_SECOND, WORDS, Json, Session


class RealtimeSession(Session):
    replies = 0
    committed = 0.0

    async def greet(self) -> None:
        self.is_ga = self.script.dialect == "ga"
        self.rate_in = 16_000 if self.script.dialect == "dashscope" else self.rate_in
        self.settings: Json = {"id": "sess_1"}
        self.settings |= {"type": "realtime"} if self.is_ga else {"modalities": ["text", "audio"]}
        await self.emit("session.created", session=self.settings)

    async def take(self, message: Any) -> None:
        event = self.read(message)
        match event["type"]:
            case "session.update":
                await self.update(event["session"])
            case "input_audio_buffer.append":
                await self.hear(b64decode(event["audio"]))
            case "input_audio_buffer.commit" if self.seconds_heard - self.committed < 0.0999:
                await self.report("input_audio_buffer_commit_empty", "The buffer holds under 100 ms.")
            case "input_audio_buffer.commit":
                self.committed = self.seconds_heard
                await self.emit("input_audio_buffer.committed", item_id="user")
            case "response.create":
                await self.respond()
            case "conversation.item.truncate" if self.script.dialect == "dashscope":
                await self.report("invalid_value", "There is no such event.")
            case "conversation.item.truncate" if event["audio_end_ms"] / 1000 > len(self.script.reply) / BYTES_A_SECOND:
                await self.report("invalid_value", "The audio is shorter than that.", event.get("event_id"))
            case "conversation.item.truncate":
                place = {name: event[name] for name in ("item_id", "content_index", "audio_end_ms")}
                await self.emit("conversation.item.truncated", **place)

    async def update(self, asked: Json) -> None:
        if self.is_ga != ("type" in asked):
            return await self.report("unknown_parameter", "The session has a field of the other form.")
        self.settings = self.settings | asked
        self.detection = (asked["audio"]["input"] if self.is_ga else asked)["turn_detection"]
        self.detects = self.detection is not None
        return await self.emit("session.updated", session=self.settings)

    async def give_way(self) -> None:
        at = round(self.seconds_heard * 1000)
        await self.emit("input_audio_buffer.speech_started", audio_start_ms=at, item_id="user")
        for piece in self.script.pieces()[: self.script.late_pieces if self.replies else 0]:
            await self.emit_part("audio.delta", delta=b64encode(piece).decode())

    async def answer(self) -> None:
        at = round(self.seconds_heard * 1000)
        await self.emit("input_audio_buffer.speech_stopped", audio_end_ms=at, item_id="user")
        await self.emit("input_audio_buffer.committed", item_id="user")
        await self.respond()

    async def respond(self) -> None:
        self.replies += 1
        response = {"id": f"resp_{self.replies}", "status": "in_progress"}
        await self.emit("response.created", response=response)
        for piece in self.script.pieces():
            await self.emit_part("audio.delta", delta=b64encode(piece).decode())
        for text in WORDS:
            await self.emit_part("audio_transcript.delta", delta=text)
        await self.emit_part("audio.done")
        usage = {"input_tokens": 10, "output_tokens": 20, "total_tokens": 30}
        await self.emit("response.done", response=response | {"status": "completed", "usage": usage})

    async def report(self, code: str, words: str, cause: str | None = None) -> None:
        kind = code if code == "server_error" else "invalid_request_error"
        await self.emit("error", error={"type": kind, "code": code, "message": words, "event_id": cause})

    async def emit_part(self, name: str, **fields: Any) -> None:
        place = {"response_id": f"resp_{self.replies}", "item_id": f"item_{self.replies}"}
        await self.emit(f"response.{'output_' * self.is_ga}{name}", **place, output_index=0, content_index=0, **fields)

    async def emit(self, kind: str, **fields: Any) -> None:
        await self.send({"type": kind, "event_id": "event", **fields})
