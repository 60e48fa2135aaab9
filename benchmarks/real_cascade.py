"""Evaluates a cascade of real Whisper, llama.cpp and a Piper voice on Track I, with `humdial evaluate`.

pip install piper-tts; python -m benchmarks.real_cascade

The user's speech is the simulated corpus, in English. The same llama.cpp server is the judge. Whisper and Piper have no
server of their own, so they answer through the stand-in's. It needs `llama-server` on the PATH, and downloads
the models.
"""

import json
import os
import tempfile
import time
from pathlib import Path

import click
import numpy as np
from huggingface_hub import hf_hub_download

from benchmarks.harness.stand_in_chat import StandInChat
from benchmarks.installation import Installation
from benchmarks.llama import KEY, LlamaServer, gguf_model
from benchmarks.real_parts import MOST_TOKENS, keep_only
from driving.interfaces.speech import Speech
from humdial.demo.corpus import build_track1
from judging.speech.resampling import RATE
from judging.speech.whisper import recognise

VOICES, VOICE = "rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"


class RealSpeech(StandInChat):
    def __init__(self, whisper: str) -> None:
        from piper import PiperVoice  # type: ignore[import-not-found, unused-ignore]  # only this benchmark needs it

        super().__init__()
        self.whisper = whisper
        self.voice = PiperVoice.load(hf_hub_download(VOICES, VOICE), hf_hub_download(VOICES, f"{VOICE}.json"))

    def transcribe(self, wav: bytes) -> str:
        [words] = recognise(self.whisper, [Speech.from_file(wav).resampled(RATE).samples], "en")
        click.echo(f"  heard: {(text := ''.join(word.text for word in words).strip())}")
        return text

    def speak(self, text: str) -> Speech:
        click.echo(f"  said:  {text}")
        sentences = list(self.voice.synthesize(text))
        return Speech(np.concatenate([each.audio_float_array for each in sentences]), sentences[0].sample_rate)


@click.command(help=__doc__)
@click.option("--model", default="HuggingFaceTB/SmolLM2-1.7B-Instruct", show_default=True)
@click.option("--whisper", default="openai/whisper-base", show_default=True)
@click.option("--threads", default=os.cpu_count(), help="For llama.cpp.")
@click.option("--report", default="cascade.html", type=click.Path(resolve_path=True), show_default=True)
def main(model: str, whisper: str, threads: int, report: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        build_track1(folder / "track1", 1, teams=[])
        keep_only(folder, ["en"], None)
        with (
            LlamaServer(folder / "llama", gguf_model(model), threads, MOST_TOKENS) as llama,
            RealSpeech(whisper) as speech,
        ):
            judge = {"URL": llama.url, "MODEL": model, "KEY": KEY, "CONCURRENCY": "1"}
            variables = {f"HUMDIAL_JUDGE_{name}": value for name, value in judge.items()} | {"HUMDIAL_SYSTEM_KEY": KEY}
            steps = {
                "transcriber_url": speech.url,
                "transcriber_model": speech.model,
                "speech_url": speech.url,
                "speech_model": speech.model,
                "parameters": json.dumps({"temperature": 0, "max_tokens": 80}),
            }
            began = time.perf_counter()
            result = Installation(folder / "home", variables).run(
                *("evaluate", folder / "track1/testset", folder / "out", "--protocol", "humdial-track1"),
                *("--kind", "cascade", "--url", f"{llama.url}/v1", "--model", model, "--report", report),
                *("--instructions", "You are a kind friend. Answer in one or two short sentences."),
                *("--concurrency", 1, "--timeout", 900),
                *(word for step, value in steps.items() for word in ("--set", f"{step}={value}")),
            )
        click.echo(f"{result.stderr}{result.stdout}Simulated speech, in {time.perf_counter() - began:.0f} s.")


if __name__ == "__main__":
    main()
