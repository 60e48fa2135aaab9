"""Decoding WAV, FLAC, MP3, Vorbis and Opus, with no ffmpeg."""

from dataclasses import dataclass
from typing import IO

import numpy as np
import numpy.typing as npt
import soundfile

from challenge import limits
from challenge.problems import InputError

AUDIO_SUFFIXES = (".wav", ".flac", ".mp3", ".ogg", ".opus")
SILENCE_PEAK = 10 ** (-60 / 20)
_BLOCK_FRAMES = 2**17


@dataclass(frozen=True, slots=True)
class AudioFacts:
    seconds: float
    rate: int
    channels: int
    silent: bool


def probe_audio(content: IO[bytes], file: str = "") -> AudioFacts:
    """Decodes the whole file in blocks, since a header can promise what the rest does not hold."""
    content.seek(0)
    try:
        with soundfile.SoundFile(content) as sound:
            _refuse_past_limits(sound, file)
            frames, peak = 0, 0.0
            while len(block := sound.read(_BLOCK_FRAMES, dtype="float32")):
                frames += len(block)
                swing = (float(block.max()) - float(block.min())) / 2
                if not np.isfinite(swing):
                    raise InputError("The audio holds samples that are not numbers.", file=file)
                peak = max(peak, swing)
            return AudioFacts(frames / sound.samplerate, sound.samplerate, sound.channels, peak < SILENCE_PEAK)
    except soundfile.SoundFileError:
        raise InputError("The audio cannot be decoded. Use WAV, FLAC, MP3, Vorbis or Opus.", file=file) from None


def decode_audio(content: IO[bytes]) -> tuple[npt.NDArray[np.float32], int]:
    """Samples by frame and channel, and their rate, of audio that has passed `probe_audio`."""
    content.seek(0)
    samples, rate = soundfile.read(content, dtype="float32", always_2d=True)
    return samples, rate


def _refuse_past_limits(sound: soundfile.SoundFile, file: str) -> None:
    low, high = limits.AUDIO_RATES
    if not low <= sound.samplerate <= high:
        raise InputError("The sample rate must be from %(low)s to %(high)s Hz.", file=file, low=low, high=high)
    if sound.channels > limits.AUDIO_CHANNELS:
        raise InputError("Audio may have at most %(limit)s channels.", file=file, limit=limits.AUDIO_CHANNELS)
    longest = min(limits.AUDIO_SECONDS, limits.AUDIO_SAMPLES // (sound.samplerate * sound.channels))
    if sound.frames > longest * sound.samplerate:
        raise InputError("Audio of this kind may be at most %(limit)s seconds long.", file=file, limit=longest)
