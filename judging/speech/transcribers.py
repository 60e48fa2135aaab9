"""Word-timed transcripts of the speech in a recording, by a local Whisper or a transcription server."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings

from challenge.textfiles import digest_of
from judging.maths.packing import hold_to_speech, pack_speech, unheard_speech
from judging.maths.timing import Span, Word
from judging.speech.resampling import RATE, Samples

DEFAULT_MODEL = "openai/whisper-small"
DEFAULT_SERVER_MODEL = "whisper-1"


@dataclass(frozen=True)
class Transcriber:
    model: str = DEFAULT_MODEL
    url: str = ""  # empty for a local Whisper
    key: str = field(default="", repr=False)

    @classmethod
    def from_environment(cls) -> "Transcriber | None":
        model, url, key = settings.HUMDIAL_ASR_MODEL, settings.HUMDIAL_ASR_URL, settings.HUMDIAL_ASR_KEY
        return cls(model or DEFAULT_SERVER_MODEL, url, key) if model or url else None

    @property
    def signature(self) -> str:
        """Names what shapes a transcript. Releases show it, so a server's address or a folder is only hashed."""
        path = Path(self.model)
        name = path.name if path.is_absolute() else self.model
        return f"{name} {'server' if self.url else 'local'}:{digest_of([self.model, self.url])[:8]}"

    def transcribe(self, samples: Samples, speech: Sequence[Span], language: str) -> list[Word]:
        """Only the speech is heard: recognisers invent words in silence."""
        language = language.replace("_", "-").split("-")[0].lower()
        words = self._hear(samples, speech, language)
        # Whisper often gives up where a sentence is broken off, and what follows an interruption matters most.
        words += self._hear(samples, unheard_speech(speech, words), language) if words else []
        return sorted((hold_to_speech(word, speech) for word in words), key=lambda word: word.start)

    def _hear(self, samples: Samples, speech: Sequence[Span], language: str) -> list[Word]:
        words: list[Word] = []
        for window in pack_speech(speech, len(samples) / RATE):
            audio = np.concatenate([samples[round(start * RATE) : round(end * RATE)] for start, end in window.pieces])
            words += (window.restore(word) for word in self.recognise(audio, language))
        tidied = (word._replace(text=_tidy(word.text, language)) for word in words)
        return [word for word in tidied if word.text]

    def check(self) -> None:
        """Raises an InputError that says why it cannot work. A local model is downloaded first, if need be."""
        self.recognise(np.zeros(RATE, np.float32), "en")

    def recognise(self, samples: Samples, language: str) -> list[Word]:
        """The words in at most 30 s of audio."""
        # Both import slowly, and most processes need neither.
        if self.url:
            from judging.speech import server

            return server.recognise(self.url, self.model, self.key, samples, language)
        from judging.speech import whisper

        return whisper.recognise(self.model, samples, language)


def _tidy(text: str, language: str) -> str:
    text = text.replace("\ufffd", "").replace("\0", "").strip()  # Whisper can stop in the middle of a character
    return str(_simplifier().convert(text)) if language == "zh" else text


@cache
def _simplifier() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")
