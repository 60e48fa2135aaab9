"""The checks that a take gets at once: clipping, level, noise and silence."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from authoring.assembly.speech import LEAST_ABOVE_NOISE, RATE, SHORTEST_PAUSE, count_clipped, find_speech, to_mono
from challenge.audio.decoders import Samples
from challenge.audio.decoding import decode_sound
from challenge.common.limits import MB
from challenge.common.problems import InputError, Message

TAKE_SECONDS = 120
TAKE_BYTES = 96 * MB  # the longest take as stereo floats at 96 kHz
QUIET_DBFS = -40  # stricter than the warning of assembly, since the actor is still at the microphone
LONGEST_PAUSE_SECONDS = 3
_PROCESSING = ("echoCancellation", "noiseSuppression", "autoGainControl", "voiceIsolation")

FAULTS = {
    "clipped": Message("Too loud: the sound is distorted. Move back a little, or turn the microphone down."),
    "quiet": Message("Too quiet. Move nearer to the microphone, or turn it up."),
    "noisy": Message("There is too much background noise. Find a quieter place, or move nearer to the microphone."),
    "cut": Message("The beginning or the end is cut off. Wait a moment before you speak, and before you stop."),
    "gap": Message("There is a long silence in the middle."),
    "rushed": Message("No pause is heard. At [break], hesitate for about a second."),
    "damaged": Message("The file is damaged or oddly written, so part of the line may be missing."),
    "narrow": Message("The sample rate is below 16 kHz, as with a Bluetooth headset. Use another microphone."),
    "processed": Message("The browser did not turn its voice processing off. Try another browser or microphone."),
}


@dataclass(frozen=True)
class CheckedAudio:
    samples: Samples  # mono
    rate: int
    levels: dict[str, float]
    faults: list[str]


def check_audio(
    data: bytes, settings: Mapping[str, Any], *, file: str = "", trimmed: bool = False, hesitates: bool = False
) -> CheckedAudio:
    """Raises an InputError for what cannot be a take at all. A lesser fault is left to the actor and the reviewer.

    Speech is found as in assembly, so every take can be assembled. A `trimmed` file may begin and end with speech.
    """
    if len(data) > TAKE_BYTES:
        raise InputError("A take may have at most %(limit)s MB.", file=file, limit=TAKE_BYTES // MB)
    sound = decode_sound(data, file)
    if sound.facts.seconds > TAKE_SECONDS:
        raise InputError("A take may be at most %(limit)s seconds long.", file=file, limit=TAKE_SECONDS)
    # Of several channels the loudest is the actor's. Their mean could cancel the voice.
    sound = sound.channel(int(np.square(sound.samples).sum(axis=0).argmax()))
    samples, resampled = sound.samples[:, 0], to_mono(sound)
    if (speech := find_speech(resampled)) is None:
        raise InputError("No speech was heard. Check that the right microphone is on, and is not muted.", file=file)
    peak, level = float(np.abs(samples).max()), _decibels(resampled[speech.start : speech.end].std())
    found = {
        "clipped": count_clipped(samples) > 0,
        "quiet": level < QUIET_DBFS,
        "noisy": speech.above_noise < LEAST_ABOVE_NOISE,
        "cut": not trimmed and (speech.start == 0 or speech.end == len(resampled)),
        "gap": speech.longest_pause > LONGEST_PAUSE_SECONDS,
        "rushed": hesitates and speech.longest_pause < SHORTEST_PAUSE,
        "damaged": bool(sound.warnings),
        "narrow": sound.rate < RATE,
        "processed": any(settings.get(name) for name in _PROCESSING),
    }
    levels = {"peak": _decibels(peak), "speech": level, "above_noise": round(speech.above_noise, 1)}
    return CheckedAudio(samples / max(1, peak), sound.rate, levels, [fault for fault in FAULTS if found[fault]])


def _decibels(amplitude: float) -> float:
    return round(20 * float(np.log10(amplitude)), 1)
