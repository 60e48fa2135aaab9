"""CPU time to time a test set and three teams, beside silero-vad on PyTorch. The audio is simulated.

Our side is a run's whole measuring stage, with its jobs, audio store and database. Both sides leave out start-up.
"""

import hashlib
import json
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import click
import numpy as np
import soundfile

from benchmarks.installation import Installation
from humdial.demo.corpus import TRACK2_TEAMS, build_track2

TARGET = 10
NOISE_LEVEL = 10 ** (-60 / 20)


@click.command(help=__doc__)
@click.option("--torch-python", required=True, help="A Python with silero-vad 6.0.0, torch, torchaudio and soundfile.")
@click.option("--count", default=2, help="Items for each language and scenario.")
@click.option("--noise", is_flag=True, help="Give the outputs a noise floor, so that they hold no digital silence.")
def main(torch_python: str, count: int, noise: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        corpus = Path(scratch, "corpus")
        build_track2(corpus, count)
        if noise:
            add_noise(corpus / "submissions")
        inputs = sorted((corpus / "testset").rglob("0*.wav"))
        outputs = sorted((corpus / "submissions").rglob("0*.wav"))
        files = inputs * len(TRACK2_TEAMS) + outputs
        Installation(Path(scratch, "home")).attach()
        timing, estimates = measure(corpus)
        baseline = run_baseline(torch_python, files)
        equal = count_equal(baseline["spans"])
        audio = sum(soundfile.info(file).duration for file in files)

    print(f"{len(inputs)} items, {len(TRACK2_TEAMS)} teams, {audio / 60:.0f} minutes of audio in {len(files)} passes")
    print(f"baseline, {baseline['name']}: {baseline['seconds']:.2f} CPU s")
    print(f"timing: {timing:.2f} CPU s, {baseline['seconds'] / timing:.1f} times less (target: {TARGET})")
    print(f"estimated labels, which the baseline does not make: {estimates:.2f} CPU s more")
    print(f"files with exactly the baseline's speech spans: {equal} of {len(baseline['spans'])}")


def add_noise(folder: Path) -> None:
    generator = np.random.default_rng(1)
    for path in sorted(folder.rglob("*.wav")):
        samples, rate = soundfile.read(path)
        soundfile.write(path, samples + generator.normal(0, NOISE_LEVEL, len(samples)), rate, subtype="PCM_16")


def measure(corpus: Path) -> tuple[float, float]:
    """CPU seconds for the timing scorer alone, and then for the rule-based labeller."""
    from challenge.jobs.execution import run_due_jobs
    from challenge.jobs.runs import start_run
    from humdial.demo.challenges import import_corpus
    from judging.speech.vad import find_speech

    challenge = import_corpus("Timing", "humdial-track2", corpus)
    whole = challenge.protocol_source
    find_speech(np.ones(16_000, np.float32))
    seconds = []
    for source in (whole.replace(', "duplex-rules"', ""), whole):
        challenge.protocol_source = source
        challenge.save()
        began = time.process_time()
        start_run(challenge, stages=["measure"])
        run_due_jobs()
        seconds.append(time.process_time() - began)
    return seconds[0], seconds[1]


def run_baseline(python: str, files: list[Path]) -> Any:
    command = [python, "-P", str(Path(__file__).with_name("timing_baseline.py"))]
    names = json.dumps(list(map(str, files)))
    return json.loads(subprocess.run(command, input=names, stdout=subprocess.PIPE, text=True, check=True).stdout)


def count_equal(baseline: dict[str, list[list[float]]]) -> int:
    from judging.models import SpeechAnalysis
    from judging.scorers.signals import spans_key

    ours = dict(SpeechAnalysis.objects.values_list("key", "rows"))
    hashes = {name: hashlib.sha256(Path(name).read_bytes()).hexdigest() for name in baseline}
    return sum(ours[spans_key(hashes[name], None)] == spans for name, spans in baseline.items())


if __name__ == "__main__":
    main()
