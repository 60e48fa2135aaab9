"""Where the speech of one recorded line starts and ends.

The scorers' speech detector works in steps of 32 ms and misses quiet consonants. A recording holds one speaker and
steady noise, so its edges are found more exactly by comparing each frequency band with that noise.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import numpy.typing as npt
import soxr

from challenge.audio.decoders import Samples
from challenge.audio.decoding import Sound

RATE = 16_000
SHORTEST_PAUSE = 0.3  # seconds that count as a hesitation
LEAST_ABOVE_NOISE = 30  # decibels between the speech and the noise; with fewer, soft consonants drown
Floats = npt.NDArray[np.float64]

_STEP, _WINDOW = 80, 320  # 5 ms and 20 ms
_PER_SECOND = RATE // _STEP
_BANDS = np.array([100, 400, 800, 1400, 2200, 3200, 4400, 6000]) * _WINDOW // RATE  # lower edges, above mains hum
# How much steady noise varies from frame to frame, as a share of its power: the less, the wider the band.
_SPREAD = np.sqrt(2 / np.diff(_BANDS, append=_WINDOW // 2))
_LIKELY, _SURE = 1 + 5 * _SPREAD, 1 + 8 * _SPREAD
_MARGIN = round(0.01 * RATE)

# In decibels
_SILENT = -62  # below full scale
_STEADY_SOUND = -30  # below full scale: a recording that never varies is noise if it is quieter than this
_RANGE = 50  # under the loudest frame lies nothing of the speech
_CORE = 15  # under the loudest frame lies only speech, or a click
_CONTRAST = 10  # the least by which speech stands out
_FAINT = 30  # under the loudest frame lies a breath or a rustle, if it stands apart
_BREATH = 18  # under the loudest frame lies a breath, if it also sounds like one
_TAIL = 25  # under the loudest frame lies what is left of a last word
_ECHO_FALL = (40, 260)  # in a second: reverberation times from 1.5 down to 0.23 s

# In frames
_CLOSURE = round(0.25 * _PER_SECOND)  # no silence within a word is longer
_CLICK = round(0.09 * _PER_SECOND)  # no word is shorter
_DIP = round(0.04 * _PER_SECOND)  # a breath ends at least this long before a word
_SHORTEST_BREATH = round(0.18 * _PER_SECOND)  # the release of a last consonant is shorter
_LONGEST_HUSH = round(0.28 * _PER_SECOND)  # no "sh" or "h" is longer
_LATE = round(0.07 * _PER_SECOND)  # a shorter echo hardly moves the end
_SOME_NOISE, _MUCH_NOISE = round(0.08 * _PER_SECOND), round(0.45 * _PER_SECOND)


class Speech(NamedTuple):
    start: int  # in samples
    end: int
    longest_pause: float  # in seconds
    above_noise: float  # in decibels, at its loudest
    with_breaths: tuple[int, int]  # the start and end of all that the speaker did, such as a sigh before the words
    has_breathy_edge: bool  # a breath that is loud, or touches a word, may have been taken for speech
    dies_away: bool  # as in a room with an echo, but also as a few words do by themselves


def to_mono(sound: Sound) -> Samples:
    """One channel at RATE. Channels are mixed, unless that would lose the voice, as when they cancel each other."""
    samples = sound.samples - sound.samples.mean(axis=0) if _has_offset(sound.samples) else sound.samples
    mono, powers = samples.mean(axis=1), np.square(samples).sum(axis=0)
    if np.square(mono).sum() < 0.3 * powers.max():
        mono = samples[:, powers.argmax()]
    resampled: Samples = mono if sound.rate == RATE else soxr.resample(mono, sound.rate, RATE)
    return resampled


def count_clipped(samples: Samples) -> int:
    """The samples that lie in a flat top. Audio that was merely normalised touches its peak only once in a while."""
    sizes = np.abs(samples)
    peak = float(sizes.max(initial=0))
    if peak < 0.1:
        return 0
    # Lossy coding ripples a flat top around full scale, which decoded samples can pass.
    top = sizes >= min(peak - 2**-16, 0.9999)
    count = int(np.count_nonzero(top[:-2] & top[1:-1] & top[2:]))
    return count if count >= 5 else 0


def find_speech(samples: Samples) -> Speech | None:
    """Takes mono audio at RATE. Gives None if it holds only silence, steady noise or clicks."""
    if len(samples) < _CLICK * _STEP:
        return None
    powers = _band_powers(samples)
    level = _decibels(powers.sum(axis=1))
    loudest = float(np.sort(level)[-_CLICK])  # which a click cannot set
    if loudest < _SILENT:
        return None
    quietest = float(np.percentile(level, 5))
    if loudest - quietest < _CONTRAST and loudest < _STEADY_SOUND:
        return None
    threshold = min(max(loudest - _CORE, quietest + _CONTRAST), loudest - 3)
    core = _without_strays(_runs(level >= threshold), level, loudest)
    noise = _noise_of(powers, core[0][0], core[-1][1], loudest)
    heard = (powers > _LIKELY * noise).any(axis=1) & (level > loudest - _RANGE)
    heard[core[0][0] : core[-1][1]] |= level[core[0][0] : core[-1][1]] >= threshold
    sure = (powers > _SURE * noise).any(axis=1) | (level >= threshold)
    stands_out = (_decibels(powers / noise) > _CONTRAST).any(axis=1) | (level >= threshold)
    runs = [run for run in _runs(heard) if sure[run[0] : run[1]].any()]
    outstanding = np.where(stands_out, level, -np.inf)
    runs = _without_strays(runs, outstanding, loudest)
    voice = np.maximum(powers - noise, 0)
    words = _without_strays(_without_breaths(runs, voice, loudest), outstanding, loudest)
    if words[-1][1] - words[0][0] < _CLICK:
        return None
    pause = max((after[0] - before[1] for before, after in pairwise(words)), default=0)
    floor = quietest if loudest - quietest < _CONTRAST else float(_decibels(noise.sum(axis=1)).max())
    spoken = voice[words[0][0] : words[-1][1]]
    is_breathy = _is_breathy(spoken[:_LONGEST_HUSH]) or _is_breathy(spoken[-_LONGEST_HUSH:])
    start, end = _span(words, len(samples))
    last_loud = np.flatnonzero(level[: words[-1][1]] > loudest - _TAIL).max(initial=words[0][0])
    dies_away = _dies_away(_decibels(voice[last_loud : words[-1][1]].sum(axis=1)))
    return Speech(start, end, pause / _PER_SECOND, loudest - floor, _span(runs, len(samples)), is_breathy, dies_away)


def _span(runs: list[tuple[int, int]], length: int) -> tuple[int, int]:
    return max(runs[0][0] * _STEP - _MARGIN, 0), min(runs[-1][1] * _STEP + _MARGIN, length)


def _has_offset(samples: Samples) -> bool:
    """A constant offset would click against digital silence. Speech alone has a far smaller mean."""
    return bool(len(samples)) and float(np.abs(np.median(samples[::16], axis=0)).max()) > 0.003


def _decibels(power: Floats) -> Floats:
    return 10 * np.log10(np.maximum(power, 1e-14))


def _band_powers(samples: Samples) -> Floats:
    """By frame and band. Frame n is centred on sample n * _STEP, and its bands add up to the mean square."""
    window = np.hanning(_WINDOW).astype(np.float32)
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(samples, _WINDOW // 2, mode="reflect"), _WINDOW)[::_STEP]
    spectra = np.abs(np.fft.rfft(frames * window)) ** 2
    powers: Floats = np.add.reduceat(spectra, _BANDS, axis=1).astype(float) * 2 / (_WINDOW * np.square(window).sum())
    return powers


def _runs(marked: npt.NDArray[np.bool_]) -> list[tuple[int, int]]:
    edges = np.flatnonzero(np.diff(marked, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _grouped(runs: list[tuple[int, int]], gap: int) -> list[list[tuple[int, int]]]:
    groups: list[list[tuple[int, int]]] = []
    for run in runs:
        if not groups or run[0] - groups[-1][-1][1] > gap:
            groups.append([])
        groups[-1].append(run)
    return groups


def _is_breathy(powers: Floats) -> bool:
    """Much of a breath lies from 1.4 to 3.2 kHz. A vowel lies lower, an "s" higher, and a "ch" from 2.2 kHz up."""
    lower, upper = powers[:, 3].sum(), powers[:, 4].sum()
    return bool(lower + upper > 0.35 * powers.sum() and lower > 0.15 * powers.sum())


def _dies_away(levels: Floats) -> bool:
    """An echo falls by the same number of decibels in every moment."""
    if len(levels) < _LATE:
        return False
    seconds = np.arange(len(levels)) / _PER_SECOND
    slope, offset = np.polyfit(seconds, levels, 1)
    is_straight = np.var(levels - slope * seconds - offset) < 0.4 * np.var(levels)
    return bool(is_straight and _ECHO_FALL[0] < -slope < _ECHO_FALL[1])


def _without_breaths(runs: list[tuple[int, int]], powers: Floats, loudest: float) -> list[tuple[int, int]]:
    """When in doubt it keeps a sound, since a word that is lost does more harm than a breath that stays."""

    def is_breath(group: list[tuple[int, int]]) -> bool:
        own = powers[group[0][0] : group[-1][1]]
        is_faint = _decibels(own.sum(axis=1)).max() < loudest - _BREATH
        return len(own) >= _SHORTEST_BREATH and is_faint and _is_breathy(own)

    return [run for group in _grouped(runs, _DIP) if not is_breath(group) for run in group] or runs


def _without_strays(runs: list[tuple[int, int]], level: Floats, loudest: float) -> list[tuple[int, int]]:
    """Drops what stands apart before or after the speech and is too short or too faint for a word, as a key is."""
    groups = _grouped(runs, _CLOSURE)

    def is_word(group: list[tuple[int, int]]) -> bool:
        levels = level[group[0][0] : group[-1][1]]
        return bool(levels.max() > loudest - _FAINT and np.count_nonzero(levels > levels.max() - 20) >= _CLICK)

    words = [position for position, group in enumerate(groups) if is_word(group)]
    if not words:
        return max(groups, key=lambda group: level[group[0][0] : group[-1][1]].max())
    return [run for group in groups[words[0] : words[-1] + 1] for run in group]


def _noise_of(powers: Floats, start: int, end: int, loudest: float) -> Floats:
    """The noise in each frame and band, from the frames outside `start` and `end`.

    A short steady sound at one side may be a soft consonant, so there the quieter side is believed. If the other
    side has no pause to compare it with, it is noise only if it is faint.
    """
    sides = [_steady_floor(powers[:start]), _steady_floor(powers[end:])]
    floors = [floor for floor, count in sides if count]
    quieter = min(floors, key=np.sum, default=np.zeros(len(_BANDS)))
    if len(floors) == 1 and _decibels(quieter.sum()) > loudest - _FAINT:
        quieter = np.zeros(len(_BANDS))
    before, after = (floor if count >= _MUCH_NOISE else quieter for floor, count in sides)
    is_early = np.arange(len(powers))[:, None] < (start + end) // 2
    return np.maximum(np.where(is_early, before, after), 1e-14)


def _steady_floor(powers: Floats) -> tuple[Floats, int]:
    """The lowest level that lasts, as band powers and a count of frames. Digital silence counts only if none does."""
    sounding = powers[powers.sum(axis=1) > 1e-12]
    levels = _decibels(sounding).mean(axis=1)
    ordered = np.sort(levels)
    within = np.searchsorted(ordered, ordered + 2) - np.arange(len(ordered))
    if (within >= _SOME_NOISE).any():
        lowest = ordered[np.argmax(within >= max(_SOME_NOISE, within.max() // 3))]
        steady = sounding[(levels >= lowest - 1) & (levels < lowest + 4)]
        return steady.mean(axis=0), len(steady)
    return np.zeros(len(_BANDS)), int(len(powers) - len(sounding) >= _SOME_NOISE)
