"""The three steps of a cascade. Each is one route of an OpenAI-compatible server, and can be used alone."""

import asyncio
import json
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from challenge.common.problems import InputError
from challenge.common.text import storable_text
from challenge.services.completions import NOT_A_COMPLETION, Completion, after_thinking, as_one_body, read_completion
from driving.adapters.endpoint import Endpoint
from driving.interfaces.speech import Speech
from driving.interfaces.system import Usage

MOST_SPOKEN_CHARACTERS = 4096  # in one request
USUAL_VOICE = "alloy"  # OpenAI's, which many other servers take for their default


def token_usage(completion: Completion) -> Usage:
    counts = {"input_tokens": completion.prompt_tokens, "output_tokens": completion.completion_tokens}
    return {name: count for name, count in counts.items() if count}


class TranscriptionStep(Endpoint):
    route = "/audio/transcriptions"

    async def transcribe(self, speech: Speech) -> str:
        wav = await asyncio.to_thread(speech.wav)
        form = {"model": self.model, "response_format": "json"}
        body = await self.post(data=form, files={"file": ("speech.wav", wav, "audio/wav")})
        try:
            return storable_text(json.loads(body)["text"]).strip()
        except NOT_A_COMPLETION:
            raise self.unreadable(body) from None


class ChatStep(Endpoint):
    route = "/chat/completions"

    async def reply(self, messages: Sequence[Mapping[str, Any]], **parameters: Any) -> Completion:
        """The completion's text is without the model's thinking."""
        return self.read(await self.post(json={**parameters, "model": self.model, "messages": messages}))

    def read(self, body: bytes) -> Completion:
        try:
            completion = read_completion(as_one_body(body.decode(errors="replace")), self.model, {})
        except NOT_A_COMPLETION:
            raise self.unreadable(body) from None
        return replace(completion, text=after_thinking(completion.text).strip())


class SpeechStep(Endpoint):
    route = "/audio/speech"

    async def speak(self, text: str, voice: str = "", instructions: str = "") -> Speech:
        """`text` must not be blank. `instructions` say how to speak it, to a server that takes them."""
        request = {"model": self.model, "voice": voice or USUAL_VOICE, "response_format": "wav"}
        request |= {"instructions": instructions} if instructions else {}
        texts = textwrap.wrap(text, MOST_SPOKEN_CHARACTERS, replace_whitespace=False, expand_tabs=False)
        pieces = [await self._speak({**request, "input": each}) for each in texts]
        rate = pieces[0].rate
        return Speech(np.concatenate([piece.resampled(rate).samples for piece in pieces]), rate)

    async def _speak(self, request: dict[str, str]) -> Speech:
        body = await self.post(json=request)
        try:
            speech = await asyncio.to_thread(Speech.from_file, body)
        except InputError:
            raise self.unreadable(body) from None
        if not speech.seconds:  # A server that streams sends the header before its voice can fail.
            raise self.broken_off()
        return speech
