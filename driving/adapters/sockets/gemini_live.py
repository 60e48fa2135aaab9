"""Gemini Live."""

import json
import re
from collections.abc import Iterator, Mapping

import httpx

from challenge.common.problems import Message
from challenge.services.http import Misconfigured
from driving.adapters.sockets.base import (
    READY,
    REPLY_DONE,
    SocketStream,
    SocketSystem,
    TurnOptions,
    decode,
    encode,
    find,
    merged,
)
from driving.adapters.sockets.connection import Json, socket_address
from driving.interfaces.stream import Notice, Signal, Sound, Stop

RATE_IN, RATE_OUT = 16_000, 24_000


class GeminiStream(SocketStream):
    rate_out = RATE_OUT
    _turn = 0
    _has_spoken = _ends_earlier_turn = False

    async def start(self) -> None:
        settings = self.settings
        setup: Json = {
            "model": settings.model if "/" in settings.model else f"models/{settings.model}",
            "generationConfig": {"responseModalities": ["AUDIO"]},
            "outputAudioTranscription": {},
        }
        if settings.voice:
            voice = {"prebuiltVoiceConfig": {"voiceName": settings.voice}}
            setup["generationConfig"]["speechConfig"] = {"voiceConfig": voice}
        if settings.instructions:
            setup["systemInstruction"] = {"parts": [{"text": settings.instructions}]}
        if detection := {"disabled": True} if self.marks_turns else settings.turn_detection:
            setup["realtimeInputConfig"] = {"automaticActivityDetection": detection}
        await self.connection.send({"setup": merged(setup, self.system.options.session)})
        await self.wait_for(READY)

    async def send(self, pcm: bytes) -> None:
        audio = {"data": encode(pcm), "mimeType": f"audio/pcm;rate={RATE_IN}"}
        await self.connection.send({"realtimeInput": {"audio": audio}})

    async def send_turn(self, pcm: bytes, prompt: str) -> None:
        if prompt and not pcm:
            turns = [{"role": "user", "parts": [{"text": prompt}]}]
            await self.connection.send({"clientContent": {"turns": turns, "turnComplete": True}})
            return
        await self.connection.send({"realtimeInput": {"activityStart": {}}})
        await self.send_all(pcm)
        if prompt:
            await self.connection.send({"realtimeInput": {"text": prompt}})
        await self.connection.send({"realtimeInput": {"activityEnd": {}}})

    def read(self, message: bytes) -> Iterator[Signal]:
        event = json.loads(message)
        if event.get("error"):
            raise self.connection.failure(event["error"])
        if event.get("setupComplete") is not None:
            yield READY
        if event.get("goAway") is not None:
            yield Notice("go_away")
        usage = event.get("usageMetadata")
        self.count(input_tokens=find(usage, "promptTokenCount"), output_tokens=find(usage, "responseTokenCount"))
        content = event.get("serverContent") or {}
        for part in find(content, "modelTurn", "parts") or ():
            if blob := part.get("inlineData"):
                yield self._read_audio(blob)
        if text := find(content, "outputTranscription", "text"):
            yield self.words(text)
        yield from self._read_end(content)

    def _read_end(self, content: Json) -> Iterator[Signal]:
        """Where we mark the turns, an interruption only means that we did not wait out the last reply's playback.

        The end of turn that follows it is that reply's, and taking it for this one's would shift every later reply.
        """
        if content.get("modelTurn"):
            self._has_spoken, self._ends_earlier_turn = True, False
        if content.get("interrupted"):
            self._ends_earlier_turn = self.marks_turns and not self._has_spoken
            if not self._ends_earlier_turn:
                yield Stop()
        if content.get("turnComplete") and content.get("interactionStatus") != "IN_PROGRESS":
            self._turn += 1
            if not self._ends_earlier_turn:
                yield Notice(REPLY_DONE)
            self._has_spoken = self._ends_earlier_turn = False

    def _read_audio(self, blob: Json) -> Sound:
        kind = blob.get("mimeType") or "audio/pcm"
        if not re.fullmatch(rf"audio/pcm(; ?rate={RATE_OUT})?", kind):
            words = self.connection.excerpt(kind)
            raise Misconfigured(Message("The system uses audio that the driver cannot: %(words)s", words=words))
        return Sound(decode(blob.get("data") or ""), str(self._turn))


class GeminiLive(SocketSystem):
    Options = TurnOptions
    takes_prompts = True
    dialects = ("v1beta", "v1", "v1alpha")  # versions of the API
    stream_type = GeminiStream
    example = "wss://generativelanguage.googleapis.com"
    needs_model = True
    rate_in = RATE_IN

    def address(self) -> httpx.URL:
        path = f"/ws/google.ai.generativelanguage.{self.dialect}.GenerativeService.BidiGenerateContent"
        return socket_address(self.settings, path, self.example)

    def headers(self) -> Mapping[str, str]:
        return {"x-goog-api-key": self.settings.key} if self.settings.key else {}
