"""Transcription by Whisper on this machine's processors."""

import math
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path

import numpy as np
from ctranslate2 import StorageView
from faster_whisper import WhisperModel
from faster_whisper.audio import pad_or_trim
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import get_compression_ratio, get_suppressed_tokens
from huggingface_hub import snapshot_download

from challenge.common.environment import speech_threads
from challenge.common.problems import Message
from challenge.services.http import Misconfigured
from judging.maths.timing import Word
from judging.speech.conversion import converted_whisper
from judging.speech.resampling import RATE, Samples

WEIGHTS = ("model.bin", "model.safetensors")
MODEL_FILES = ["*.json", "vocabulary.txt", *WEIGHTS]

# Whisper pads all audio to 30 s, and encoding that padding is much of its cost. With too little, it repeats itself.
WINDOWS, PADDING = (15, 20, 25, 30), 2
REPETITIVE = 2.0  # the compression ratio of a text that has begun to loop
# The limit on tokens is above the fastest speech, but low enough to cut such a loop short.
MAX_TOKENS_PER_SECOND, SPARE_TOKENS = 13, 16
# Decoding holds memory in proportion to a batch's encoded audio. This is two minutes of it with whisper-small.
BATCH_BYTES = 120 * 50 * 768 * 4
OPENING_MARKS, CLOSING_MARKS = "\"'“¿([{-", "\"'.。,，!！?？:：”)]}、"  # they join the next word, or the one before

_loading = threading.Lock()


@dataclass(frozen=True)
class _Clip:
    seconds: float
    encoded: StorageView
    tokenizer: Tokenizer

    @property
    def most_tokens(self) -> int:
        return SPARE_TOKENS + round(MAX_TOKENS_PER_SECOND * self.seconds)


def recognise(name: str, clips: Sequence[Samples], language: str) -> list[list[Word]]:
    """The words in each clip of at most 30 s.

    A step of the decoder costs little more for many clips than for one, so they take their steps together. Each has a
    window of its own, whose length depends on it alone, so its words are the same in any company.
    """
    model = load_whisper(name)
    windows = [next((each for each in WINDOWS if len(clip) / RATE + PADDING <= each), WINDOWS[-1]) for clip in clips]
    heard: dict[int, list[Word]] = {}
    for window in WINDOWS:
        due = [n for n, own in enumerate(windows) if own == window]
        for n, words in zip(due, _hear(model, (clips[n] for n in due), window, language), strict=True):
            heard[n] = words
            if _went_astray(words):
                windows[n] = WINDOWS[-1]
    return [heard[n] for n in range(len(clips))]


def _hear(model: WhisperModel, clips: Iterable[Samples], window: int, language: str) -> Iterator[list[Word]]:
    waiting = (_encode(model, samples, window, language) for samples in clips)
    for first in waiting:
        batch = [first, *islice(waiting, max(BATCH_BYTES // np.asarray(first.encoded).nbytes - 1, 0))]
        for clip, tokens in zip(batch, _decode(model, batch), strict=True):
            yield _time_words(model, clip, tokens)


def _encode(model: WhisperModel, samples: Samples, window: int, language: str) -> _Clip:
    encoded = model.encode(pad_or_trim(model.feature_extractor(samples)[..., :-1], window * model.frames_per_second))
    multilingual = model.model.is_multilingual
    if multilingual and language not in model.supported_languages:
        language = model.model.detect_language(encoded)[0][0][0].strip("<|>")
    return _Clip(len(samples) / RATE, encoded, Tokenizer(model.hf_tokenizer, multilingual, "transcribe", language))


def _decode(model: WhisperModel, batch: Sequence[_Clip]) -> list[list[int]]:
    results = model.model.generate(
        StorageView.from_array(np.concatenate([np.asarray(clip.encoded) for clip in batch])),
        [
            clip.tokenizer.sot_sequence for clip in batch
        ],  # It leaves timestamps on, with which fewer sentences are lost.
        beam_size=1,
        max_length=min(2 * max(clip.most_tokens for clip in batch), model.max_length),  # half is kept for a prompt
        suppress_tokens=get_suppressed_tokens(batch[0].tokenizer, [-1]),
    )
    return [result.sequences_ids[0][: clip.most_tokens] for clip, result in zip(batch, results, strict=True)]


def _time_words(model: WhisperModel, clip: _Clip, tokens: list[int]) -> list[Word]:
    """One clip at a time, because faster-whisper takes a batch for the parts of one recording."""
    frames = math.ceil(clip.seconds) * model.frames_per_second
    segments, _, _ = model._split_segments_by_timestamps(clip.tokenizer, tokens, 0, frames, clip.seconds, 0)
    model.add_word_timestamps([segments], clip.tokenizer, clip.encoded, [frames], OPENING_MARKS, CLOSING_MARKS, 0)
    return [Word(word["word"], float(word["start"]), float(word["end"])) for each in segments for word in each["words"]]


def _went_astray(words: list[Word]) -> bool:
    text = "".join(word.text for word in words)
    return not text.strip() or get_compression_ratio(text) > REPETITIVE


def load_whisper(name: str) -> WhisperModel:
    """`name` is a folder or a model on the Hugging Face hub, in CTranslate2's format or that of transformers."""
    with _loading:
        return _load(name)


@lru_cache(maxsize=1)
def _load(name: str) -> WhisperModel:
    try:
        folder = _locate(name)
        if not (folder / "model.bin").is_file():
            folder = converted_whisper(folder)
        # One core for each caller: recordings are spread over threads, which scales better than splitting one.
        return WhisperModel(str(folder), device="cpu", compute_type="int8", cpu_threads=1, num_workers=speech_threads())
    except Exception as error:  # the hub, safetensors, tokenizers and CTranslate2 each have errors of their own
        message = Message(
            "The Whisper model %(model)s cannot be loaded: %(cause)s. Check its name and the connection to "
            "Hugging Face, or give a folder that holds the model.",
            model=name,
            cause=str(error).strip().partition("\n")[0][:200].rstrip("."),
        )
        advice = Message("%(problem)s Where Hugging Face is blocked, set HF_ENDPOINT to a mirror.", problem=message)
        raise Misconfigured(advice) from error


def _locate(name: str) -> Path:
    folder = Path(name).expanduser()
    if folder.is_dir() or folder.is_absolute() or name.startswith("."):
        return folder.resolve(strict=True)
    repository = name if "/" in name else f"openai/whisper-{name.removeprefix('whisper-')}"
    with suppress(OSError):  # once it is here, the hub need not be reachable
        folder = Path(snapshot_download(repository, allow_patterns=MODEL_FILES, local_files_only=True))
        if any((folder / weights).is_file() for weights in WEIGHTS) and (folder / "tokenizer.json").is_file():
            return folder
    return Path(snapshot_download(repository, allow_patterns=MODEL_FILES))
