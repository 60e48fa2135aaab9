"""Word-timed transcripts of the speech in a recording, by a local Whisper or a transcription server."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from challenge.common import environment
from challenge.common.text import digest_of
from judging.maths.packing import Window, hold_to_speech, pack_speech, unheard_speech
from judging.maths.phrases import holds_phrases
from judging.maths.timing import Span, Word, clip_spans
from judging.speech.resampling import RATE, Samples

if TYPE_CHECKING:
    from judging.speech.server import Server

DEFAULT_MODEL = "openai/whisper-small"


class Recording(NamedTuple):
    samples: Samples
    speech: Sequence[Span]


@dataclass(frozen=True)
class Transcriber:
    model: str = DEFAULT_MODEL  # empty leaves the choice to the server
    url: str = ""  # empty for a local Whisper
    key: str = field(default="", repr=False)

    @classmethod
    def from_environment(cls) -> "Transcriber | None":
        model, url, key = (environment.text(f"HUMDIAL_ASR_{name}") for name in ("MODEL", "URL", "KEY"))
        return cls(model, url, key) if model or url else None

    @property
    def signature(self) -> str:
        """Names what shapes a transcript. Releases show it, so a server's address or a folder is only hashed."""
        path = Path(self.model)
        name = path.name if path.is_absolute() else self.model or "default"
        return f"{name} {'server' if self.url else 'local'}:{digest_of([self.model, self.url])[:8]}"

    def transcribe(self, samples: Samples, speech: Sequence[Span], language: str) -> list[Word]:
        """Transcribes only the spans of speech, since recognisers invent words in silence."""
        return self.transcribe_all([Recording(samples, speech)], language)[0]

    def transcribe_all(self, recordings: Sequence[Recording], language: str) -> list[list[Word]]:
        """The same for each recording. A local model is quicker with several, though no two ever share a window."""
        language = language.replace("_", "-").split("-")[0].lower()
        heard = self._hear_packed(recordings, language)
        if heard is None:
            heard = [self._hear_apart(*recording, language) for recording in recordings]
        else:
            # Whisper often gives up where a sentence is broken off, and what follows an interruption matters most.
            rests = [
                Recording(samples, unheard_speech(speech, words) if words else [])
                for (samples, speech), words in zip(recordings, heard, strict=True)
            ]
            for words, more in zip(heard, self._hear_packed(rests, language) or [], strict=False):
                words += more
        return [
            sorted((hold_to_speech(word, speech) for word in words), key=lambda word: word.start)
            for (_, speech), words in zip(recordings, heard, strict=True)
        ]

    def may_reuse(self, rows: Sequence[Sequence[Any]]) -> bool:
        """Whether a cached transcript is sound. Version 0.1.0 mistook a server's whole segments for words."""
        return not (self.url and holds_phrases(row[0] for row in rows))

    def _hear_packed(self, recordings: Sequence[Recording], language: str) -> list[list[Word]] | None:
        """Transcribes several spans at a time. Returns None if the server gives no times to tell them apart."""
        heard: list[list[Word]] = [[] for _ in recordings]
        due = [
            (words, window, _cut(samples, window))
            for words, (samples, speech) in zip(heard, recordings, strict=True)
            for window in pack_speech(speech, len(samples) / RATE)
        ]
        if not due:
            return heard
        if not self._gives_word_times(language):
            return None
        for (words, window, _), found in zip(due, self._recognise([clip for *_, clip in due], language), strict=True):
            if not self._gives_word_times(language):
                return None
            words += _restore(found, window, language)
        return heard

    def _hear_apart(self, samples: Samples, speech: Sequence[Span], language: str) -> list[Word]:
        words: list[Word] = []
        for stretch in (piece for window in pack_speech(speech, len(samples) / RATE) for piece in window.pieces):
            # Estimated times also cover the margin before the speech, where no word can be.
            onset = min((span.start for span in clip_spans(speech, *stretch)), default=stretch.start)
            alone = Window([stretch])
            heard = _restore(self.recognise(_cut(samples, alone), language), alone, language)
            words += (Word(word.text, max(word.start, onset), max(word.end, onset)) for word in heard)
        return words

    def _gives_word_times(self, language: str) -> bool:
        return not self.url or self._server(language).gives_word_times

    def _server(self, language: str) -> "Server":
        from judging.speech.server import find_server  # it imports slowly, and most processes do not need it

        return find_server(self.url, self.model, language)

    def check(self) -> None:
        """Raises an InputError that says why it cannot work. A local model is downloaded first, if need be."""
        self.recognise(np.zeros(RATE, np.float32), "en")

    def recognise(self, samples: Samples, language: str) -> list[Word]:
        """The words in at most 30 s of audio."""
        [words] = self._recognise([samples], language)
        return words

    def _recognise(self, clips: Sequence[Samples], language: str) -> Iterable[list[Word]]:
        """A server is asked for each clip only when its words are taken."""
        if self.url:
            return (self._server(language).recognise(clip, self.key) for clip in clips)
        from judging.speech import whisper  # it imports slowly too

        return whisper.recognise(self.model, clips, language)


def _cut(samples: Samples, window: Window) -> Samples:
    return np.concatenate([samples[round(start * RATE) : round(end * RATE)] for start, end in window.pieces])


def _restore(words: Iterable[Word], window: Window, language: str) -> list[Word]:
    tidied = (window.restore(word)._replace(text=_tidy(word.text, language)) for word in words)
    return [word for word in tidied if word.text]


def _tidy(text: str, language: str) -> str:
    text = text.replace("\ufffd", "").replace("\0", "").strip()  # Whisper can stop in the middle of a character
    return str(_simplifier().convert(text)) if language == "zh" else text


@cache
def _simplifier() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")
