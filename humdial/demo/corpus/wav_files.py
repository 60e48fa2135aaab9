"""Writing the corpus's audio."""

import io
from pathlib import Path

import numpy as np
import numpy.typing as npt
import soundfile


def write_wav_file(
    path: Path, samples: npt.NDArray[np.float32], rate: int, subtype: str = "PCM_16", artist: str = ""
) -> None:
    """Left to itself, libsndfile converts sample by sample and waits for the disk, which is much slower."""
    content, channels = io.BytesIO(), 1 if samples.ndim == 1 else samples.shape[1]
    with soundfile.SoundFile(content, "w", rate, channels, subtype, format="WAV") as file:
        if artist:
            file.artist = artist
        file.write(_as_16_bits(samples) if subtype == "PCM_16" else samples)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.getbuffer())


def _as_16_bits(samples: npt.NDArray[np.float32]) -> npt.NDArray[np.int16]:
    """Rounds as libsndfile does: to the nearest of 32 bits, and from there down."""
    steps = samples * 2**31
    np.rint(steps, out=steps)
    steps /= 2**16
    return np.floor(steps, out=steps).clip(-(2**15), 2**15 - 1, out=steps).astype(np.int16)
