"""The kind "chat": chat completions that take and give audio, as OpenAI, vllm-omni and DashScope word them."""

import asyncio
import base64
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import Field

from challenge.audio.wav import is_wav
from challenge.common import limits
from challenge.common.problems import InputError, Message
from challenge.common.text import storable_text
from challenge.readers.drive_record import Event
from challenge.services.completions import NOT_A_COMPLETION, audio_part, is_stream, stream_events
from challenge.services.http import Flagged, Rejected, Unavailable
from driving.adapters.steps import USUAL_VOICE, ChatStep, token_usage
from driving.interfaces.settings import KindOptions, SystemSettings
from driving.interfaces.speech import Speech
from driving.interfaces.turns import Exchange, Reply, StatelessSystem, Turn

HIGHEST_RATE_IN = 24_000  # each request repeats all the audio, and no model hears more
USUAL_VOICES = {"openai": USUAL_VOICE, "dashscope": "Cherry"}  # where a server wants one named

Json = dict[str, Any]


class AudioChat(StatelessSystem):
    dialects = ("openai", "vllm-omni", "dashscope")

    class Options(KindOptions):
        speaks: bool = True  # false for a model that hears audio and writes text
        stream: bool = False  # DashScope always streams
        rate: int = Field(24_000, ge=limits.AUDIO_RATES[0], le=limits.AUDIO_RATES[1])  # of PCM that states none
        parameters: dict[str, Any] = {}  # added to each request, such as {"temperature": 0}

    options: Options

    def __init__(self, settings: SystemSettings) -> None:
        super().__init__(settings)
        self.chat = ChatStep(settings.url, settings.model, settings.key, settings.timeout)
        if not settings.dialect and self.chat.url.host.endswith(".aliyuncs.com"):
            self.dialect = "dashscope"
        is_known = settings.dialect or self.dialect == "dashscope"
        self._possible = (self.dialect,) if is_known else self.dialects

    async def answer(self, turn: Turn, history: Sequence[Exchange]) -> Reply:
        """Until the server has taken a request, one that it refuses is worded in the next dialect."""
        refusals = []
        for dialect in self._possible:
            form = self._word_request(dialect)
            messages = await asyncio.to_thread(self._messages, turn, history, dialect)
            try:
                body = await self.chat.post(json={**form, "model": self.chat.model, "messages": messages})
            except Flagged:
                raise
            except Rejected as refusal:
                refusals.append(refusal)
                continue
            reply = await asyncio.to_thread(self._read, body, form)
            self.dialect, self._possible = dialect, (dialect,)
            return reply
        raise refusals[0]

    async def close(self) -> None:
        await self.chat.close()

    def _word_request(self, dialect: str) -> Json:
        streams = self.options.stream or dialect == "dashscope"
        form: Json = {"modalities": ["text"], "stream": streams}
        form |= {"stream_options": {"include_usage": True}} if streams else {}
        if self.options.speaks:
            audio = {"format": "pcm16" if streams and dialect != "dashscope" else "wav"}
            form |= {"modalities": ["text", "audio"], "audio": audio}
            if voice := self.settings.voice or USUAL_VOICES.get(dialect):
                (form if dialect == "vllm-omni" else audio)["voice"] = voice
        return {**self.options.parameters, **form}

    def _messages(self, turn: Turn, history: Sequence[Exchange], dialect: str) -> list[Json]:
        """Earlier replies go back as text, since the ids of their audio expire."""
        instructions = self.settings.instructions
        messages: list[Json] = [{"role": "system", "content": instructions}] if instructions else []
        for earlier, reply in history:
            messages += [self._user_message(earlier, dialect), {"role": "assistant", "content": reply.text}]
        return [*messages, self._user_message(turn, dialect)]

    def _user_message(self, turn: Turn, dialect: str) -> Json:
        parts = []
        if turn.speech:
            wav = turn.speech.resampled(min(turn.speech.rate, HIGHEST_RATE_IN)).wav()
            parts.append(audio_part(wav, "data_url" if dialect == "dashscope" else "input_audio"))
        return {"role": "user", "content": [*parts, *([{"type": "text", "text": turn.prompt}] if turn.prompt else [])]}

    def _read(self, body: bytes, form: Json) -> Reply:
        completion, text = self.chat.read(body), body.decode(errors="replace")
        spoken = _Spoken(self.options.rate)
        try:
            if is_stream(text):
                events = stream_events(text)
                if "[DONE]" not in events:  # The words may have ended in good order, and the speech not.
                    raise self.chat.broken_off()
                for event in events[: events.index("[DONE]")]:
                    spoken.add(json.loads(event), "delta")
            else:
                spoken.add(json.loads(text), "message")
            speech = spoken.speech(is_pcm=is_stream(text))
        except Unavailable:
            raise
        except (*NOT_A_COMPLETION, InputError):
            raise self.chat.unreadable(body) from None
        if speech is None and self.options.speaks:
            raise Unavailable(
                Message(
                    "%(place)s answered with no speech. Check the dialect. "
                    "For a model that only writes, set the option speaks=false.",
                    place=self.chat.place,
                )
            )
        return Reply(
            storable_text(spoken.transcript).strip() or completion.text,
            speech,
            usage=token_usage(completion),
            events=[Event(at=0, kind="cut_off")] if spoken.cut_off else [],
            session={**form, "model": completion.model},
        )


@dataclass
class _Spoken:
    """The speech in a completion, or in the events of a stream. It may be in any choice."""

    rate: int
    pieces: list[bytes] = field(default_factory=list)
    transcript: str = ""
    cut_off: bool = False

    def add(self, body: Json, name: str) -> None:
        for choice in body.get("choices") or ():
            part = choice.get(name) or {}
            audio = part.get("audio") or {}
            self.transcript += audio.get("transcript") or ""
            self.cut_off |= choice.get("finish_reason") == "length"
            self.rate = int((choice.get("audio_metadata") or {}).get("sample_rate_hz") or self.rate)
            if data := audio.get("data") or (body.get("modality") == "audio" and part.get("content")):
                # Each piece is decoded alone, as the decoder stops at the first padding.
                self.pieces.append(base64.b64decode(data))

    def speech(self, *, is_pcm: bool) -> Speech | None:
        data = b"".join(self.pieces)
        if not data:
            return None
        speech = Speech.from_pcm(data, self.rate) if is_pcm and not is_wav(data) else Speech.from_file(data)
        return speech if speech.seconds else None
