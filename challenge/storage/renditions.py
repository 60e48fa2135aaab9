"""Audio as people hear it: one lossless format, one rate and one loudness, with nothing left of the original file."""

import hashlib
import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from tempfile import SpooledTemporaryFile
from typing import IO, Protocol

import numpy as np
import soundfile
import soxr
from django.core.files import File
from django.core.files.storage import default_storage

from challenge.audio.decoders import Samples
from challenge.audio.decoding import decode_in_blocks
from challenge.audio.loudness import measure_loudness
from challenge.audio.tracks import BLOCK, Track
from challenge.storage.audio import open_audio
from challenge.storage.files import DamagedFile, open_intact

RATE = 48_000
TARGET_LUFS = -23.0
PEAK_CEILING = 10 ** (-1 / 20)
# Two voices lean to one ear each, so that they can be told apart, and both can be heard with one earphone.
_TWO_VOICES = np.array([[0.75, 0.25], [0.25, 0.75]], dtype=np.float32)
# Lengths are padded to hundredths of a second, because an exact length would reveal the original sample rate.
_LENGTH_STEP = RATE // 100


class Effect(Protocol):
    """A change made to mono samples before levelling. Its `repr` names it in the cache, so use a dataclass."""

    def apply(self, track: Track) -> Iterable[Samples]: ...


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
        wav = SpooledTemporaryFile(4 * BLOCK)  # noqa: SIM115
    _write_wav(wav, _render_tracks(rendition))
    with suppress(OSError):  # a full disk need not stop anyone from listening
        default_storage.save(rendition.storage_name, File(wav, rendition.storage_name))
    wav.seek(0)
    return wav


def delete_rendition(rendition: Rendition) -> None:
    """Both its levelled and its unlevelled file, since either may have been heard."""
    for level in (True, False):
        default_storage.delete(replace(rendition, level=level).storage_name)


def _render_tracks(rendition: Rendition) -> list[Track]:
    tracks = [_read_mono(sha256) for sha256 in rendition.sources]
    if rendition.effect is not None:
        tracks[-1] = Track(rendition.effect.apply(tracks[-1]))
    return [_level_loudness(track) for track in tracks] if rendition.level else tracks


def _write_wav(file: IO[bytes], tracks: list[Track]) -> None:
    """As `encode_wav` does, for one voice or two."""

    def mixed() -> Iterator[Samples]:
        for span in max(tracks, key=len).spans():
            voices = [track.read(*span) for track in tracks]
            yield voices[0] if len(voices) == 1 else np.stack(voices, axis=1) @ _TWO_VOICES

    peak = max([1.0, *(float(np.abs(block).max()) for block in mixed())])
    with soundfile.SoundFile(file, "w", RATE, len(tracks), "PCM_16", format="WAV") as wav:
        for block in mixed():
            wav.write(block / peak)


def _level_loudness(track: Track) -> Track:
    """Gain to the target loudness (ITU-R BS.1770), or as near to it as is possible without clipping."""
    if track.peak == 0:
        return track
    # The audio is raised to full scale first, because the meter ignores everything below -70 LUFS.
    scaled = Track(block / track.peak for block in track.blocks())
    gain = min(10 ** ((TARGET_LUFS - measure_loudness(scaled, RATE)) / 20), PEAK_CEILING)
    return Track(block * gain for block in scaled.blocks())


def encode_wav(samples: Samples) -> bytes:
    """Writes 16-bit WAV with no tags. FLAC is smaller, but Chromium fails when it seeks to FLAC's last frames."""
    # Float files and resampling can pass full scale; turning down keeps the sound, where clipping would not.
    samples = samples / max(1.0, float(np.abs(samples).max(initial=0)))
    file = io.BytesIO()
    soundfile.write(file, samples, RATE, format="WAV", subtype="PCM_16")
    return file.getvalue()


def _read_mono(sha256: str) -> Track:
    runs: list[tuple[int, Track]] = []  # A compressed file may change its rate midway.

    def collect(block: Samples, rate: int) -> None:
        if not runs or runs[-1][0] != rate:
            runs.append((rate, Track()))
        runs[-1][1].append(block.mean(axis=1))

    with open_audio(sha256) as file:
        decode_in_blocks(file, collect)
    mono = Track(block for rate, run in runs for block in _resample(run, rate))
    mono.append(np.zeros(-len(mono) % _LENGTH_STEP, dtype=np.float32))
    return mono


def _resample(track: Track, rate: int) -> Iterator[Samples]:
    stream = soxr.ResampleStream(rate, RATE, 1)
    for start, stop in track.spans():
        block = track.read(start, stop)
        yield block if rate == RATE else stream.resample_chunk(block, last=stop == len(track))
