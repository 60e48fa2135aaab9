"""Decoding audio as speech models and their servers write it, within the limits."""

from dataclasses import dataclass, field, replace
from typing import IO

import numpy as np
import soundfile
import soxr

from challenge.audio.decoders import (
    Collect,
    Condition,
    Samples,
    UndecodableError,
    decode_with_ffmpeg,
    decode_with_libsndfile,
)
from challenge.audio.joins import ends_inside_ogg_page, find_format, split_files
from challenge.audio.tags import skip_id3
from challenge.audio.wav import WavContent, is_wav
from challenge.common import limits
from challenge.common.problems import InputError, Message, Problem

SILENCE_PEAK = 10 ** (-60 / 20)
LOUDEST_FLOAT = 8  # models overshoot full scale, but not by this much
_HEADER_BYTES = 1500  # the most that a compressed file with no samples takes


@dataclass(frozen=True, slots=True)
class AudioFacts:
    seconds: float
    rate: int
    channels: int
    silent: bool


@dataclass(frozen=True)
class Sound:
    samples: Samples  # by frame and channel
    rate: int
    plain: bool = True  # whether any audio library would get the same samples from the file
    warnings: tuple[Message, ...] = ()

    @property
    def facts(self) -> AudioFacts:
        return AudioFacts(len(self.samples) / self.rate, self.rate, self.samples.shape[1], is_silent(self.samples))

    def channel(self, number: int | None) -> "Sound":
        """The sound with only this channel, counted from 0. None keeps all channels."""
        return self if number is None else replace(self, samples=self.samples[:, [number]], plain=False)


def is_silent(samples: Samples) -> bool:
    return not samples.size or (float(samples.max()) - float(samples.min())) / 2 < SILENCE_PEAK


def decode_audio(content: IO[bytes]) -> tuple[Samples, int]:
    """Samples by frame and channel, and their rate."""
    content.seek(0)
    sound = decode_sound(content.read())
    return sound.samples, sound.rate


def decode_in_blocks(content: IO[bytes], collect: Collect) -> None:
    """Decodes stored audio, which is plain, with only some seconds of it in memory at once."""
    is_uncompressed = is_wav(content.read(12))
    content.seek(0)
    if not is_uncompressed:
        _decode(content.read(), collect)
        return
    with soundfile.SoundFile(content) as sound:
        while len(block := sound.read(sound.samplerate, dtype="float32", always_2d=True)):
            collect(block, sound.samplerate)


def decode_sound(data: bytes, file: str = "") -> Sound:
    """Raises an InputError, which names `file`, unless this is usable audio."""
    blocks = _Blocks()
    try:
        condition = _decode(data, blocks.add)
        sound = _scale_down(Sound(*blocks.join(), plain=condition.plain))
    except UndecodableError:
        raise InputError("The audio cannot be decoded. Use WAV, FLAC, MP3, Vorbis or Opus.", file=file) from None
    except InputError as error:
        raise InputError.of([Problem("error", error.message, file)]) from None
    if condition.damaged:
        warning = Message(
            "The file is cut short or damaged, or states a wrong length. Its %(seconds)s s of audio are used.",
            seconds=round(sound.facts.seconds, 2),
        )
        return replace(sound, warnings=(*sound.warnings, warning))
    return sound


@dataclass
class _Blocks:
    """The samples decoded so far. The limits are enforced here, as no header can be trusted to give the length."""

    runs: list[tuple[int, list[Samples]]] = field(default_factory=list)  # of one rate and number of channels
    seconds: float = 0
    rate: int = 0  # the highest
    channels: int = 0  # the most
    count: int = 0

    def add(self, block: Samples, rate: int) -> None:
        low, high = limits.AUDIO_RATES
        if not low <= rate <= high:
            raise InputError("The sample rate must be from %(low)s to %(high)s Hz.", low=low, high=high)
        if block.shape[1] > limits.AUDIO_CHANNELS:
            raise InputError("Audio may have at most %(limit)s channels.", limit=limits.AUDIO_CHANNELS)
        self.rate, self.channels = max(self.rate, rate), max(self.channels, block.shape[1])
        self.seconds += len(block) / rate
        longest = min(limits.AUDIO_SECONDS, limits.AUDIO_SAMPLES // (self.rate * self.channels))
        if round(self.seconds, 6) > longest:
            raise InputError("Audio of this kind may be at most %(limit)s seconds long.", limit=longest)
        self.count += 1
        if self.count > limits.AUDIO_FRAMES:
            raise InputError("An audio file may be joined from at most %(limit)s pieces.", limit=limits.AUDIO_FRAMES)
        if not len(block):
            return
        if not self.runs or (self.runs[-1][0], self.runs[-1][1][0].shape[1]) != (rate, block.shape[1]):
            self.runs.append((rate, []))
        self.runs[-1][1].append(block)

    def join(self) -> tuple[Samples, int]:
        if not self.rate:
            raise UndecodableError
        joined = [self._conform(_concatenate(blocks), rate) for rate, blocks in self.runs]
        return _concatenate(joined or [np.zeros((0, self.channels), np.float32)]), self.rate

    def _conform(self, samples: Samples, rate: int) -> Samples:
        if rate != self.rate:
            samples = soxr.resample(samples, rate, self.rate)
        if samples.shape[1] == self.channels:
            return samples
        if samples.shape[1] == 1:
            return samples.repeat(self.channels, axis=1)
        return np.pad(samples, [(0, 0), (0, self.channels - samples.shape[1])])


def _concatenate(blocks: list[Samples]) -> Samples:
    return blocks[0] if len(blocks) == 1 else np.concatenate(blocks)


def _decode(data: bytes, collect: Collect) -> Condition:
    if is_wav(data, skip_id3(data)):
        wav = WavContent(data)
        kind, files, whole = None, list(wav.files()), Condition(wav.cut_short, wav.as_stated)
    else:
        kind = find_format(data)
        files = split_files(data, kind) if kind else [data]
        is_one_file = len(files) == 1 and data.startswith(files[0], skip_id3(data))
        whole = Condition(kind == "ogg" and ends_inside_ogg_page(data), plain=is_one_file)
    conditions = [whole]
    for number, file in enumerate(files, 1):
        try:
            conditions.append(_decode_file(file, collect, prefer_libsndfile=kind in (None, "ogg")))
        except UndecodableError:
            # Skipping a piece would make the rest play too early, so only the last or an empty one may be skipped.
            if len(files) == 1 or (number < len(files) and len(file) > _HEADER_BYTES):
                raise
            conditions.append(Condition(damaged=True))
    return Condition(any(each.damaged for each in conditions), all(each.plain for each in conditions))


def _decode_file(file: bytes, collect: Collect, *, prefer_libsndfile: bool) -> Condition:
    if not prefer_libsndfile:
        return decode_with_ffmpeg(file, collect)
    try:
        return decode_with_libsndfile(file, collect)
    except UndecodableError:
        return replace(decode_with_ffmpeg(file, collect), plain=False)


def _scale_down(sound: Sound) -> Sound:
    """Brings floats into range where they hold the values of 16, 24 or 32-bit integers."""
    samples = sound.samples
    peak = max(float(samples.max(initial=0)), -float(samples.min(initial=0)))
    if not np.isfinite(peak):
        raise InputError("The audio holds samples that are not numbers.")
    if peak <= LOUDEST_FLOAT:
        return sound
    # A stray click does not set the scale of audio that is otherwise in range.
    sizes = np.abs(samples)
    if np.count_nonzero(sizes > LOUDEST_FLOAT) < np.count_nonzero(sizes > SILENCE_PEAK) / 1000:
        return sound
    bits = next((bits for bits in (16, 24) if peak <= 2**bits), 32)  # which allows twice the full scale
    warning = Message(
        "The samples reach %(peak)s, far past 1.0. They were scaled down as %(bits)s-bit values.",
        peak=round(peak),
        bits=bits,
    )
    return Sound(samples / np.float32(2 ** (bits - 1)), sound.rate, plain=False, warnings=(warning,))
