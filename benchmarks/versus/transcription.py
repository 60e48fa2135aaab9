"""Transcribing Track II's outputs with whisper-tiny, by each tree's own benchmark."""

import re
from pathlib import Path

from benchmarks.versus.workload import Figures, Workload

# The speech detector is loaded first, as an older benchmark would count that in.
SCRIPT = """
import numpy
from benchmarks.transcription import main
from judging.speech.vad import find_speech

find_speech(numpy.ones(16000, numpy.float32))
main(["--ours-only", "--items", "16"])
"""


def transcription(workload: Workload, tree: Path) -> Figures:
    output = workload.run_python(tree, "-c", SCRIPT)
    [(seconds, chinese, english)] = re.findall(r"ours: ([\d.]+) CPU s .* zh ([\d.]+)%, en ([\d.]+)%", output)
    return {"an item": 1000 * float(seconds), "errors in Chinese, %": float(chinese), "in English, %": float(english)}
