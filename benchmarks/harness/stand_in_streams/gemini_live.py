"""A stand-in for Gemini Live. Each reply comes in one burst, and its turn ends once it would have been played."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from typing import Any

from benchmarks.harness.stand_in_streams.session import BYTES_A_SECOND, RATE, WORDS, Json, Session


class GeminiSession(Session):
    rate_in = 16_000
    playing_until: float | None = None

    async def take(self, message: Any) -> None:
        event = self.read(message)
        if "setup" in event:
            detection = event["setup"].get("realtimeInputConfig", {}).get("automaticActivityDetection", {})
            self.detects = not detection.get("disabled")
            return await self.send({"setupComplete": {}}, binary=True)
        given = event.get("realtimeInput") or event.get("realtime_input") or {}
        if "audio" in given:
            await self.hear(urlsafe_b64decode(given["audio"]["data"]))
        if {"activityEnd", "activity_end", "clientContent", "client_content"} & {*given, *event}:
            await self.emit(turnComplete=True, interactionStatus="IN_PROGRESS")
            await self.answer()
        if self.playing_until is not None and (not self.detects or self.seconds_heard >= self.playing_until):
            await self.end_turn()
        return None

    async def answer(self) -> None:
        for piece in self.script.pieces():
            blob = {"mimeType": f"audio/pcm;rate={RATE}", "data": urlsafe_b64encode(piece).decode()}
            await self.emit(modelTurn={"parts": [{"inlineData": blob}]})
        for text in WORDS:
            await self.emit(outputTranscription={"text": text})
        await self.emit(generationComplete=True)
        self.playing_until = self.seconds_heard + len(self.script.reply) / BYTES_A_SECOND

    async def give_way(self) -> None:
        if self.playing_until is not None:
            await self.emit(interrupted=True)
            await self.end_turn()

    async def end_turn(self) -> None:
        self.playing_until = None
        content: Json = {"turnComplete": True, "interactionStatus": "IDLE"}
        usage = {"promptTokenCount": 10, "responseTokenCount": 20, "totalTokenCount": 30}
        await self.send({"serverContent": content, "usageMetadata": usage}, binary=True)

    async def report(self, code: str, words: str) -> None:
        await self.socket.close(1011, words)

    async def emit(self, **content: Any) -> None:
        await self.send({"serverContent": content}, binary=True)
