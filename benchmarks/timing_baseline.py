"""The baseline of `benchmarks.timing`: silero-vad on PyTorch, one file at a time. It runs in a Python of its own.

Reads a JSON list of audio files from standard input. Prints their speech spans, and the CPU time after loading.
"""

import json
import sys
import time
from importlib import import_module
from importlib.metadata import version


def main() -> None:
    torch, torchaudio, silero, soundfile = map(import_module, ["torch", "torchaudio", "silero_vad", "soundfile"])
    torch.set_num_threads(1)  # its cheapest setting in CPU time
    model = silero.load_silero_vad()
    silero.get_speech_timestamps(torch.zeros(16_000), model)
    spans, began = {}, time.process_time()
    for path in json.load(sys.stdin):
        samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
        audio = torchaudio.functional.resample(torch.from_numpy(samples).mean(dim=1), rate, 16_000)
        spans[path] = [[s["start"] / 16_000, s["end"] / 16_000] for s in silero.get_speech_timestamps(audio, model)]
    name = f"silero-vad {version('silero-vad')} on torch {version('torch')}"
    json.dump({"name": name, "seconds": time.process_time() - began, "spans": spans}, sys.stdout)


if __name__ == "__main__":
    main()
