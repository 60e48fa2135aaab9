"""Transcription by Whisper on this machine's processors."""

import math
import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from faster_whisper import BatchedInferencePipeline, WhisperModel
from faster_whisper.transcribe import Segment, get_compression_ratio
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
FULL_WINDOW, SHORTEST_WINDOW, PADDING = 30, 15, 5
REPETITIVE = 2.0  # the compression ratio of a text that has begun to loop
# The limit on tokens is above the fastest speech, but low enough to cut such a loop short.
MAX_TOKENS_PER_SECOND, SPARE_TOKENS = 13, 16

_loading = threading.Lock()


class _Pipeline(BatchedInferencePipeline):
    """Encodes its window once, where `WhisperModel.transcribe` encodes again whatever follows the last word."""

    def __init__(self, model: WhisperModel, window: int) -> None:
        super().__init__(model)
        self._frames = window * model.frames_per_second

    def forward(self, features: Samples, *others: Any) -> Any:
        return super().forward(features[..., : self._frames], *others)


def recognise(name: str, samples: Samples, language: str) -> list[Word]:
    model = load_whisper(name)
    window = min(max(math.ceil(len(samples) / RATE) + PADDING, SHORTEST_WINDOW), FULL_WINDOW)
    segments = _decode(model, window, samples, language)
    if window < FULL_WINDOW and _went_astray(segments):
        segments = _decode(model, FULL_WINDOW, samples, language)
    return [Word(word.word, float(word.start), float(word.end)) for segment in segments for word in segment.words]


def _decode(model: WhisperModel, window: int, samples: Samples, language: str) -> list[Segment]:
    segments, _ = _Pipeline(model, window).transcribe(
        samples,
        language=language if language in model.supported_languages else None,
        vad_filter=False,
        word_timestamps=True,
        without_timestamps=False,  # with timestamp tokens it skips fewer sentences
        beam_size=1,
        max_new_tokens=SPARE_TOKENS + round(MAX_TOKENS_PER_SECOND * len(samples) / RATE),
    )
    return list(segments)


def _went_astray(segments: list[Segment]) -> bool:
    text = "".join(segment.text for segment in segments)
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
