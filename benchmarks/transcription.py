"""CPU seconds to transcribe a Track II item, beside transcribing its four files whole. The audio is simulated.

Both sides use the same loaded model on one thread, and give word times. Accuracy is against the script.
"""

import json
import random
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import partial
from pathlib import Path

import click
import soundfile

from benchmarks.installation import Installation
from humdial.demo.corpus import build_track2
from humdial.demo.corpus.lines import samples_of
from judging.maths.likeness import tokens_of
from judging.speech.resampling import RATE, Samples, resample
from judging.speech.transcribers import Recording, Transcriber
from judging.speech.vad import find_speech
from judging.speech.whisper import load_whisper

TARGET = 0.2
HEARD_TOGETHER = 8  # responses, as in a run


@dataclass(frozen=True)
class Sample:
    language: str
    inputs: list[Path]
    outputs: list[Path]


@dataclass(frozen=True)
class Method:
    name: str
    transcribe: Callable[[list[Samples], str], list[list[str]]]
    hears_inputs: bool


@click.command(help=__doc__)
@click.option("--model", default="openai/whisper-tiny")
@click.option("--items", default=8, help="Responses drawn from the three teams, half in each language.")
@click.option("--ours-only", is_flag=True, help="Skip the baselines, to compare models.")
def main(model: str, items: int, ours_only: bool) -> None:
    methods = [
        Method("ours", partial(transcribe_speech, model), hears_inputs=False),
        Method("four whole files", partial(transcribe_whole, model, 5), hears_inputs=True),
        Method("four whole files, greedy", partial(transcribe_whole, model, 1), hears_inputs=True),
    ][: 1 if ours_only else None]
    with tempfile.TemporaryDirectory() as scratch:
        Installation(Path(scratch, "home")).attach()
        build_track2(Path(scratch), 3, transcripts=True)
        samples = draw_samples(Path(scratch), items)
        transcribe_speech(model, [samples_of("zh-system-ask", RATE)], "zh")  # Loading is charged to neither side.
        print(f"{model}, {len(samples)} items; words in English, characters in Chinese")
        seconds = [run_method(method, samples) for method in methods]
    for method, baseline in zip(methods[1:], seconds[1:], strict=True):
        print(f"ours / {method.name}: {seconds[0] / baseline:.2f} (aim: {TARGET:.2f})")


def draw_samples(corpus: Path, count: int) -> list[Sample]:
    samples = []
    for language, folder in (("zh", "cn_test_nondev"), ("en", "en_test_nondev")):
        clean_outputs = sorted(corpus.glob(f"submissions/*/test/{folder}/*/clean_*_output.wav"))
        for path in random.Random(language).sample(clean_outputs, count // 2):
            stem = path.stem.removeprefix("clean_").removesuffix("_output")
            inputs = corpus / "testset" / "test" / folder / path.parent.name
            pair = [path.with_name(f"{stem}_output.wav"), path]
            samples.append(Sample(language, [inputs / f"{stem}.wav", inputs / f"clean_{stem}.wav"], pair))
    return samples


def transcribe_speech(model: str, files: list[Samples], language: str) -> list[list[str]]:
    heard = Transcriber(model).transcribe_all([Recording(audio, find_speech(audio)) for audio in files], language)
    return [[word.text for word in words] for words in heard]


def transcribe_whole(model: str, beams: int, files: list[Samples], language: str) -> list[list[str]]:
    """faster-whisper with its defaults, of which five beams are one."""
    transcribe = partial(load_whisper(model).transcribe, language=language, word_timestamps=True, beam_size=beams)
    return [[segment.text for segment in transcribe(audio)[0]] for audio in files]


def run_method(method: Method, samples: list[Sample]) -> float:
    heard, began = [], time.process_time()
    for language in ("zh", "en"):
        own = [sample for sample in samples if sample.language == language]
        for first in range(0, len(own), HEARD_TOGETHER):
            outputs = [path for sample in own[first : first + HEARD_TOGETHER] for path in sample.outputs]
            inputs = [path for sample in own[first : first + HEARD_TOGETHER] for path in sample.inputs]
            paths = outputs + (inputs if method.hears_inputs else [])
            found = method.transcribe([resample(*soundfile.read(path, dtype="float32")) for path in paths], language)
            heard += [(language, *pair) for pair in zip(outputs, found, strict=False)]
    seconds = (time.process_time() - began) / len(samples)

    errors, lengths = Counter[str](), Counter[str]()
    for language, path, texts in heard:
        script = tokens_of([json.loads(path.with_suffix(".json").read_bytes())["text"]])
        errors[language] += count_errors(script, tokens_of(texts))
        lengths[language] += len(script)
    rates = ", ".join(f"{language} {errors[language] / lengths[language]:.1%}" for language in lengths)
    print(f"{method.name}: {seconds:.2f} CPU s an item; errors in the outputs: {rates}", flush=True)
    return seconds


def count_errors(script: list[str], heard: list[str]) -> int:
    changes = SequenceMatcher(None, script, heard, autojunk=False).get_opcodes()
    return sum(max(end - start, last - first) for kind, start, end, first, last in changes if kind != "equal")


if __name__ == "__main__":
    main()
