"""Transcription by Whisper on this machine's processors."""

import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings

from challenge.problems import Message
from judging.maths.timing import Word
from judging.speech.errors import TranscriberUnusableError
from judging.speech.resampling import RATE, Samples

if TYPE_CHECKING:
    from faster_whisper import WhisperModel

# Above the fastest speech, yet it cuts short a decoder that has begun to repeat itself.
MAX_TOKENS_PER_SECOND = 13
SPARE_TOKENS = 16

WEIGHTS = ("model.bin", "model.safetensors")
MODEL_FILES = ["*.json", "vocabulary.txt", *WEIGHTS]

_loading = threading.Lock()


def recognise(name: str, samples: Samples, language: str) -> list[Word]:
    from faster_whisper import BatchedInferencePipeline

    model = load_whisper(name)
    # This pipeline encodes a window once. WhisperModel.transcribe encodes again whatever follows the last word.
    segments, _ = BatchedInferencePipeline(model).transcribe(
        samples,
        language=language if language in model.supported_languages else None,
        vad_filter=False,
        word_timestamps=True,
        without_timestamps=False,  # with timestamp tokens it skips fewer sentences
        beam_size=1,
        max_new_tokens=SPARE_TOKENS + round(MAX_TOKENS_PER_SECOND * len(samples) / RATE),
    )
    return [Word(word.word, float(word.start), float(word.end)) for segment in segments for word in segment.words]


def load_whisper(name: str) -> "WhisperModel":
    """`name` is a folder or a model on the Hugging Face hub, in CTranslate2's format or that of transformers."""
    with _loading:
        return _load(name)


@lru_cache(maxsize=1)
def _load(name: str) -> "WhisperModel":
    from faster_whisper import WhisperModel

    from judging.speech.conversion import converted_whisper

    try:
        folder = _locate(name)
        if not (folder / "model.bin").is_file():
            folder = converted_whisper(folder)
        # One core for each caller: recordings are spread over threads, which scales better than splitting one.
        return WhisperModel(
            str(folder), device="cpu", compute_type="int8", cpu_threads=1, num_workers=settings.HUMDIAL_QUEUES["speech"]
        )
    except Exception as error:  # the hub, safetensors, tokenizers and CTranslate2 each have errors of their own
        raise TranscriberUnusableError(
            Message(
                "The Whisper model %(model)s cannot be loaded: %(cause)s. Check its name and the connection to "
                "Hugging Face, or give a folder that holds the model.",
                model=name,
                cause=str(error).strip().partition("\n")[0][:200].rstrip("."),
            )
        ) from error


def _locate(name: str) -> Path:
    from huggingface_hub import snapshot_download

    folder = Path(name).expanduser()
    if folder.is_dir():
        return folder
    if folder.is_absolute() or name.startswith("."):
        raise FileNotFoundError(folder)
    repository = name if "/" in name else f"openai/whisper-{name.removeprefix('whisper-')}"
    with suppress(OSError):  # once it is here, the hub need not be reachable
        folder = Path(snapshot_download(repository, allow_patterns=MODEL_FILES, local_files_only=True))
        if any((folder / weights).is_file() for weights in WEIGHTS) and (folder / "tokenizer.json").is_file():
            return folder
    return Path(snapshot_download(repository, allow_patterns=MODEL_FILES))
