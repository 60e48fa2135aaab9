"""Which channel of an output is the system's."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import soxr

from challenge.audio.decoders import Samples
from challenge.audio.decoding import SILENCE_PEAK, Sound, is_silent
from challenge.common.problems import InputError, Message

# The values of the importer's option "channel". The first two channels have no numbers, since people count them from
# 0 as often as from 1.
CHANNELS = ("left", "right", "3", "4", "5", "6", "7", "8", "mix")
CHANNEL_HELP = "The channel of the outputs that holds the system's voice, or mix for all of them."

_ALIKE = 0.99  # the correlation of channels that differ only in level, or by lossy coding
_HOLDS_INPUT = 0.25  # the correlation with the input above which a channel holds it
_COMPARED_RATE, _COMPARED_SECONDS = 4000, 120


@dataclass(frozen=True)
class Choice:
    channel: int | None = None  # counted from 0; None keeps them all, to be mixed
    warning: Message | None = None


def parse_channel(option: object) -> str:
    """One of CHANNELS, or nothing if the option was not given."""
    name = "" if option is None else str(option).strip().lower()
    if name and name not in CHANNELS:
        raise InputError("The channel must be one of: %(known)s.", known=", ".join(CHANNELS))
    return name


def choose_channel(output: Sound, wanted: str, read_input: Callable[[], Sound | None]) -> Choice:
    """`wanted` is the user's choice, if any. The input is read only for an output with several channels."""
    count = output.samples.shape[1]
    if count == 1 or wanted == "mix":
        return Choice()
    heard = read_input()
    with_input = find_input(output, heard) if heard else []
    if wanted:
        return _take_wanted(output, CHANNELS.index(wanted), with_input)
    if len(with_input) == count:
        return Choice(None, Message("Every channel holds the input, so the user's voice counts as the system's."))

    others = [number for number in range(count) if number not in with_input]
    sounding = [number for number in others if not is_silent(output.samples[:, number])] or others
    likeness = _correlate_with_first(output.samples, sounding)
    if (np.abs(likeness) <= _ALIKE).any():
        return Choice(None, _mixed(with_input))
    if with_input:
        warning = Message(
            "The channels differ, and %(input)s is the input, so only %(used)s is used. To choose, set Channel "
            "(--channel).",
            input=_name(with_input[0]),
            used=_name(sounding[0]),
        )
        return Choice(sounding[0], warning)
    if (likeness < 0).any():
        warning = Message(
            "The channels would cancel each other out, so only %(used)s is used. To choose, set Channel (--channel).",
            used=_name(sounding[0]),
        )
        return Choice(sounding[0], warning)
    return Choice() if len(sounding) == count else Choice(None, _mixed([]))


def channels_differ(sound: Sound) -> bool:
    count = sound.samples.shape[1]
    return count > 1 and not (_correlate_with_first(sound.samples, list(range(count))) > _ALIKE).all()


def find_input(output: Sound, heard: Sound) -> list[int]:
    """The channels that hold the input, at any level and with any delay."""
    reference = _sharpen(heard.samples.mean(axis=1), heard.rate)
    found = []
    for number in range(output.samples.shape[1]):
        track = _sharpen(output.samples[:, number], output.rate)
        if is_silent(track) or is_silent(reference):
            continue
        size = 2 ** (len(track) + len(reference)).bit_length()
        by_delay = np.fft.irfft(np.fft.rfft(track, size) * np.fft.rfft(reference, size).conj())
        if np.abs(by_delay).max() > _HOLDS_INPUT * np.linalg.norm(track) * np.linalg.norm(reference):
            found.append(number)
    return found


def _sharpen(samples: Samples, rate: int) -> Samples:
    """Weakens low frequencies, because two different voices can have the same pitch by chance."""
    return np.diff(soxr.resample(samples[: _COMPARED_SECONDS * rate], rate, _COMPARED_RATE))


def _correlate_with_first(samples: Samples, channels: list[int]) -> Samples:
    """Silent channels count as equal to each other, and as unlike any that sounds."""
    tracks = [samples[:, number] for number in channels]
    silent = [is_silent(track) for track in tracks]
    if silent[0]:
        return np.array(silent, np.float32)
    sizes = [max(float(np.linalg.norm(track)), SILENCE_PEAK) for track in tracks]
    return np.array([tracks[0] @ track / (sizes[0] * size) for track, size in zip(tracks, sizes, strict=True)])


def _take_wanted(output: Sound, number: int, with_input: list[int]) -> Choice:
    samples = output.samples
    warning = None
    if number in with_input:
        warning = Message("The chosen channel holds the input, so the user's voice counts as the system's.")
    # A file with equal channels is not rewritten, so its hash and the reply's evidence stay.
    return Choice(None if (samples == samples[:, :1]).all() else number, warning)


def _mixed(with_input: list[int]) -> Message:
    if with_input:
        return Message(
            "The channels are mixed, though %(input)s is the input. To choose, set Channel (--channel).",
            input=_name(with_input[0]),
        )
    return Message("The channels differ, and are mixed. If only one is the system's, set Channel (--channel).")


def _name(number: int) -> Message:
    sides = (Message("the left channel"), Message("the right channel"))
    return sides[number] if number < len(sides) else Message("channel %(number)s", number=number + 1)
