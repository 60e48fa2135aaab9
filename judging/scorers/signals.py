"""What a scorer may ask of a response's audio. Each answer is worked out on first use and cached."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from typing import IO, Any, Protocol

from challenge.audio.decoding import decode_audio
from challenge.common.problems import InputError
from challenge.readers.content import AudioRef, ItemContent, ResponseContent
from judging.maths.same_words import hash_transcript
from judging.maths.timing import Span, Word
from judging.scorers.base import Case
from judging.speech.resampling import Samples, resample
from judging.speech.transcribers import Recording, Transcriber
from judging.speech.vad import DETECTOR, find_speech

OpenAudio = Callable[[str], AbstractContextManager[IO[bytes]]]  # takes a hash


class Cache(Protocol):
    def get(self, key: str) -> list[Any] | None: ...

    def put(self, key: str, rows: list[Any]) -> None: ...


def spans_key(sha256: str, channel: int | None) -> str:
    return f"{sha256}/{'all' if channel is None else channel}/{DETECTOR}"


def words_key(sha256: str, channel: int | None, language: str, transcriber: str) -> str:
    return f"{spans_key(sha256, channel)}/{language}/{transcriber}"


def supplied_words(*contents: ItemContent | ResponseContent) -> dict[str, list[Word]]:
    """By role, or by "role:channel". A word whose end is unknown ends where it starts."""
    return {
        name: [Word(text, start, start if end is None else end) for text, start, end in rows]
        for content in contents
        for name, rows in content.get("words", {}).items()
    }


class Signals:
    """A role names a recording of the item or of the response. Without a channel, all channels are averaged."""

    def __init__(
        self,
        case: Case,
        audio: Mapping[str, AudioRef],
        open_audio: OpenAudio,
        cache: Cache,
        transcriber: Transcriber | None = None,
    ) -> None:
        self._case, self._audio, self._open_audio = case, audio, open_audio
        self._cache, self._transcriber = cache, transcriber
        self._supplied = supplied_words(case.item, case.response)
        self._samples: dict[tuple[str, int | None], Samples] = {}
        self.wanted_transcript = False  # whether words were asked for that nobody had supplied
        self._transcribed: dict[int | None, list[Word]] = {}  # the output's words, by channel

    def has(self, role: str) -> bool:
        return role in self._audio

    def seconds(self, role: str) -> float:
        return self._audio[role]["seconds"]

    def samples(self, role: str, channel: int | None = None) -> Samples:
        """The recording's samples at 16 kHz."""
        if (role, channel) not in self._samples:
            with self._open_audio(self._audio[role]["sha256"]) as content:
                frames, rate = decode_audio(content)
            self._samples[role, channel] = resample(_pick_channel(frames, channel), rate)
        return self._samples[role, channel]

    def spans(self, role: str, channel: int | None = None) -> list[Span]:
        """Speech as the detector finds it, unmerged."""
        key = spans_key(self._audio[role]["sha256"], channel)
        return [Span(*row) for row in self._cached(key, lambda: find_speech(self.samples(role, channel)))]

    def supplied_words(self, role: str, channel: int | None = None) -> list[Word] | None:
        return self._supplied.get(role if channel is None else f"{role}:{channel}")

    def known_words(self, role: str, channel: int | None = None) -> list[Word] | None:
        """The supplied words, or else a transcript. None if there is speech and no transcriber."""
        supplied = self.supplied_words(role, channel)
        if supplied is not None:
            return supplied
        speech = self.spans(role, channel)
        if not speech:
            return []
        self.wanted_transcript = True
        transcriber, language = self._transcriber, self._case.language
        if transcriber is None:
            return None
        key = words_key(self._audio[role]["sha256"], channel, language, transcriber.signature)
        rows = self._cached(
            key, lambda: transcriber.transcribe(self.samples(role, channel), speech, language), transcriber.may_reuse
        )
        words = [Word(*row) for row in rows]
        if role == "output":
            self._transcribed[channel] = words
        return words

    @property
    def transcript_hash(self) -> str | None:
        """Of what the transcriber has heard in the output, if it was asked."""
        texts = (word.text for words in self._transcribed.values() for word in words)
        return hash_transcript(texts) if self._transcribed else None

    def untranscribed(self, roles: Iterable[str], transcriber: Transcriber) -> dict[str, Recording]:
        """Those of the recordings that `known_words` would transcribe, by the key under which it looks for them."""
        recordings = {}
        for role in roles:
            if self.has(role) and self.supplied_words(role) is None and (speech := self.spans(role)):
                key = words_key(self._audio[role]["sha256"], None, self._case.language, transcriber.signature)
                if self._cache.get(key) is None:
                    recordings[key] = Recording(self.samples(role), speech)
        return recordings

    def words(self, role: str, channel: int | None = None) -> list[Word]:
        words = self.known_words(role, channel)
        if words is None:
            raise RuntimeError('A scorer that cannot do without words must declare words="required".')
        return words

    def _cached(
        self, key: str, compute: Callable[[], list[Any]], is_good: Callable[[list[Any]], bool] = lambda rows: True
    ) -> list[Any]:
        rows = self._cache.get(key)
        if rows is None or not is_good(rows):
            rows = compute()
            self._cache.put(key, rows)
        return rows


def _pick_channel(frames: Samples, channel: int | None) -> Samples:
    count = frames.shape[1]
    if channel is not None and channel >= count:
        raise InputError("The audio has no channel %(channel)s.", channel=channel + 1)
    if channel is None and count > 1:
        mixed: Samples = frames.mean(axis=1)
        return mixed
    return frames[:, channel or 0]
