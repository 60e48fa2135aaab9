"""The two libraries that turn one well-formed file into samples: libsndfile, and FFmpeg through PyAV."""

import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import numpy.typing as npt
import soundfile

from challenge.audio.joins import MP3_INFO
from challenge.common.problems import InputError

if TYPE_CHECKING:
    import av

Samples = npt.NDArray[np.float32]
Collect = Callable[[Samples, int], None]  # takes a block, by frame and channel, and its rate

_BLOCK_SAMPLES = 2**22
# FFmpeg may open no format that refers to other files, such as a playlist, and may fetch nothing.
_SAFE_OPTIONS = {
    "format_whitelist": "wav,flac,ogg,mp3,aac,mov,matroska,caf",
    "protocol_whitelist": "none",
    "codec_whitelist": "aac,alac,flac,mp2,mp3float,opus,vorbis,pcm_s16le,pcm_s16be,pcm_s24le,pcm_s32le,pcm_f32le",
}
_FRAME_HEADERS = {"aac": re.compile(rb"\xff[\xf0\xf1\xf8\xf9]"), "mp3": re.compile(rb"\xff[\xe2\xe3\xf2\xf3\xfa\xfb]")}
_SLACK_SECONDS = 0.25  # by which a stated length may be off, for the encoder's padding
_GAP_SECONDS = 0.05
_MOST_FAILURES = 1000


class UndecodableError(Exception):
    pass


@dataclass(frozen=True)
class Condition:
    damaged: bool = False  # cut short, or with packets that had to be skipped
    plain: bool = True  # libsndfile reads it to the same length


def decode_with_libsndfile(file: bytes, collect: Collect) -> Condition:
    """Do not use it for MP3, because libsndfile's MP3 decoder writes its warnings straight to the terminal."""
    try:
        sound = soundfile.SoundFile(io.BytesIO(file))
    except soundfile.SoundFileError:
        raise UndecodableError from None
    with sound:
        collect(np.zeros((0, sound.channels), np.float32), sound.samplerate)
        try:
            while len(block := sound.read(_BLOCK_SAMPLES // sound.channels, dtype="float32", always_2d=True)):
                collect(block, sound.samplerate)
        except soundfile.SoundFileError:
            return Condition(damaged=True, plain=False)
    return Condition()


def decode_with_ffmpeg(file: bytes, collect: Collect) -> Condition:
    import av  # It loads slowly, and WAV files do not need it.

    # A piece of a stream can be too short for FFmpeg to recognise.
    kind = next((name for name, beginning in _FRAME_HEADERS.items() if beginning.match(file)), None)
    try:
        with av.open(
            io.BytesIO(file), "r", kind, container_options=_SAFE_OPTIONS, metadata_errors="ignore"
        ) as container:
            if not container.streams.audio:
                raise UndecodableError
            if len(container.streams.audio) > 1:
                raise InputError("The file has several audio tracks. Save only the one that is meant.")
            return _decode_track(container, file, collect)
    except (av.FFmpegError, ValueError, OSError, OverflowError):  # a damaged file can ask for a seek to anywhere
        raise UndecodableError from None


def _decode_track(container: "av.container.InputContainer", file: bytes, collect: Collect) -> Condition:
    import av

    track, kind = container.streams.audio[0], container.format.name.partition(",")[0]
    if track.codec_context is None or track.codec_context.name not in _SAFE_OPTIONS["codec_whitelist"].split(","):
        raise UndecodableError
    stated = (container.duration or 0) / av.time_base
    if track.duration and track.time_base:  # a film's picture may outlast its sound
        stated = float(track.duration * track.time_base)
    if kind in ("mp3", "aac") and not MP3_INFO.match(file):  # FFmpeg has only guessed
        stated = 0
    seconds, first_time, failures, has_hole = 0.0, None, 0, False
    sizes: list[int] = []
    for packet in container.demux(track):
        sizes += [packet.size] if packet.size else []
        try:
            frames = packet.decode()
        except av.FFmpegError:
            failures += 1
            if failures > _MOST_FAILURES:
                raise UndecodableError from None
            continue
        has_hole |= bool(failures and frames and packet.size)  # a tag at the end fails too, and is no damage
        for frame in frames:
            assert isinstance(frame, av.AudioFrame)
            block, rate = _samples_of(frame), frame.sample_rate
            if kind in ("matroska", "mov") and frame.time is not None:  # recorders send no packets in a silence
                first_time = frame.time if first_time is None else first_time
                if (gap := frame.time - first_time - seconds) > _GAP_SECONDS:
                    collect(np.broadcast_to(np.float32(0), (round(gap * rate), block.shape[1])), rate)
                    seconds += gap
            if kind == "mov" and seconds < stated:  # the last frame is padded, which would add up in joined files
                block = block[: round((stated - seconds) * rate)]
            collect(block, rate)
            seconds += len(block) / rate
    # Samples with no header can pass for MP3 here and there.
    if seconds == 0 or failures > max(1, len(sizes) / 10):
        raise UndecodableError

    damaged = has_hole or stated - seconds > (1e-6 if kind == "flac" else _SLACK_SECONDS)
    if kind == "mp3" and not stated:  # libsndfile takes the length from the first frame's bit rate
        return Condition(damaged, plain=not failures and max(sizes) - min(sizes) <= 1)
    slack = {"flac": 1e-6, "mp3": _SLACK_SECONDS}.get(kind, 0)
    return Condition(damaged, plain=not failures and abs(stated - seconds) < slack)


def _samples_of(frame: "av.AudioFrame") -> Samples:
    raw = frame.to_ndarray()
    samples = raw.T if frame.format.is_planar else raw.reshape(-1, frame.layout.nb_channels)
    full_scale = 2 ** (8 * raw.itemsize - 1) if raw.dtype.kind == "i" else 1
    return np.divide(samples, full_scale, dtype=np.float32)
