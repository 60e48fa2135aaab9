"""Audio as people hear it: one lossless format, one rate and one loudness, with nothing left of the original file."""

import hashlib
import io
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Protocol

import numpy as np
import soundfile
import soxr
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from challenge.audio.decoders import Samples
from challenge.audio.decoding import decode_audio
from challenge.storage.audio import open_audio
from challenge.storage.files import DamagedFile, open_intact

RATE = 48_000
TARGET_LUFS = -23.0
PEAK_CEILING = 10 ** (-1 / 20)
# Two voices lean to one ear each, so that they can be told apart, and both can be heard with one earphone.
_TWO_VOICES = np.array([[0.75, 0.25], [0.25, 0.75]], dtype=np.float32)
_LOUDNESS_BLOCK = RATE // 2
# Lengths are padded to hundredths of a second, because an exact length would reveal the original sample rate.
_LENGTH_STEP = RATE // 100


class Effect(Protocol):
    """A change made to mono samples before levelling. Its `repr` names it in the cache, so use a dataclass."""

    def apply(self, samples: Samples) -> Samples: ...


@dataclass(frozen=True)
class Rendition:
    """One stored recording as mono, or two that share a clock as stereo."""

    sources: tuple[str, ...]  # hashes in the audio store
    level: bool = True
    effect: Effect | None = None  # applies to the last source

    @property
    def storage_name(self) -> str:
        key = hashlib.sha256(repr((self, RATE, TARGET_LUFS)).encode()).hexdigest()
        return f"cache/renditions/{key[:2]}/{key}.wav"


def open_rendition(rendition: Rendition) -> IO[bytes]:
    """The WAV file, made on first use. Renditions are only a cache, and may be deleted at any time."""
    try:
        return open_intact(rendition.storage_name)
    except DamagedFile:
        wav = encode_wav(render(rendition))
    with suppress(OSError):  # a full disk need not stop anyone from listening
        default_storage.save(rendition.storage_name, ContentFile(wav))
    return io.BytesIO(wav)


def render(rendition: Rendition) -> Samples:
    tracks = [_read_mono(sha256) for sha256 in rendition.sources]
    if rendition.effect is not None:
        tracks[-1] = rendition.effect.apply(tracks[-1])
    if rendition.level:
        tracks = [level_loudness(track) for track in tracks]
    if len(tracks) == 1:
        return tracks[0]
    length = max(len(track) for track in tracks)
    return np.stack([np.pad(track, (0, length - len(track))) for track in tracks], axis=1) @ _TWO_VOICES


def level_loudness(samples: Samples) -> Samples:
    """Gain to the target loudness (ITU-R BS.1770), or as near to it as is possible without clipping."""
    import pyloudnorm

    peak = float(np.abs(samples).max(initial=0))
    if peak == 0:
        return samples
    # The audio is raised to full scale first, because the meter ignores everything below -70 LUFS.
    scaled = samples / peak
    loudness = pyloudnorm.Meter(RATE).integrated_loudness(np.resize(scaled, max(len(scaled), _LOUDNESS_BLOCK)))
    return (scaled * min(10 ** ((TARGET_LUFS - loudness) / 20), PEAK_CEILING)).astype(np.float32)


def encode_wav(samples: Samples) -> bytes:
    """Writes 16-bit WAV with no tags. FLAC is smaller, but Chromium fails when it seeks to FLAC's last frames."""
    # Float files and resampling can pass full scale; turning down keeps the sound, where clipping would not.
    samples = samples / max(1.0, float(np.abs(samples).max(initial=0)))
    file = io.BytesIO()
    soundfile.write(file, samples, RATE, format="WAV", subtype="PCM_16")
    return file.getvalue()


def _read_mono(sha256: str) -> Samples:
    with open_audio(sha256) as file:
        samples, rate = decode_audio(file)
    mono: Samples = samples.mean(axis=1)
    if rate != RATE:
        mono = soxr.resample(mono, rate, RATE)
    return np.pad(mono, (0, -len(mono) % _LENGTH_STEP))
