"""Both tracks from import to a verified release, through a real llama.cpp server and real Whisper.

python -m benchmarks.real_parts [--model HuggingFaceTB/SmolLM2-1.7B-Instruct] [--whisper openai/whisper-small]

The speech is the simulated corpus, handed in as M4A for Track I and as streamed WAV for Track II. The ratings are
simulated too. It needs `llama-server` on the PATH, and downloads both models.
"""

import argparse
import csv
import json
import os
import random
import shutil
import tempfile
import time
from collections import Counter
from pathlib import Path

import av
import soundfile
import soxr

from benchmarks.installation import Installation
from benchmarks.llama import KEY, LlamaServer, gguf_model
from humdial.demo.corpus import build_track1, build_track2

MOST_TOKENS = 400  # a small model can go on until its context is full


def keep_only(corpora: Path, languages: list[str], scenarios: list[str] | None) -> None:
    """A verdict can take minutes on a small machine, so the corpora can be cut down."""
    for folder in list(corpora.glob("track2/**/*_test_nondev/*")):
        if scenarios and folder.name not in scenarios:
            shutil.rmtree(folder)
    for language in {"zh", "en"} - set(languages):
        for folder in [*corpora.rglob(language), *corpora.rglob(f"{language.replace('zh', 'cn')}_test_nondev")]:
            shutil.rmtree(folder)


def rewrite_as_m4a(package: Path) -> None:
    for path in list(package.rglob("*.wav")):
        samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
        mono = soxr.resample(samples.mean(axis=1), rate, 48_000)
        frame = av.AudioFrame.from_ndarray(mono[None], format="fltp", layout="mono")
        frame.sample_rate, frame.pts = 48_000, 0
        with av.open(str(path.with_suffix(".m4a")), "w", format="ipod") as output:
            stream = output.add_stream("aac", rate=48_000, layout="mono")
            output.mux([*stream.encode(frame), *stream.encode(None)])
        path.unlink()
    for path in package.rglob("*.jsonl"):
        path.write_bytes(path.read_bytes().replace(b".wav", b".m4a"))


def rewrite_as_streamed_wav(package: Path) -> None:
    """A server that streams sends its header before it knows the length."""
    for path in package.rglob("*.wav"):
        wav = bytearray(path.read_bytes())
        data = wav.index(b"data")
        wav[4:8] = wav[data + 4 : data + 8] = bytes(4)
        path.write_bytes(wav)


def write_simulated_ratings(slug: str, path: Path) -> None:
    from annotation.domain.studies import official_study
    from challenge.domain.challenges import find_challenge

    rng = random.Random(1)
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(["rater", "system", "item", "language", "dimension", "score"])
        for clip in official_study(find_challenge(slug)).clips.select_related("team", "item"):
            for rater in range(1, 4):
                row = [f"Simulated {clip.language} rater {rater}", clip.team.name, clip.item.key, clip.language]
                table.writerows([*row, dimension, rng.randint(3, 5)] for dimension in clip.dimensions)


def limit_judge() -> None:
    from judging.domain.judges import default_judge

    judge = default_judge()
    assert judge
    judge.max_tokens, judge.timeout = MOST_TOKENS, 1800
    judge.save()


def report_judge_test() -> None:
    """What the page "Test this judge" says."""
    from challenge.jobs.execution import run_due_jobs
    from judging.domain.judges import default_judge
    from judging.domain.trials import last_trial, start_trial

    judge = default_judge()
    assert judge
    start_trial(judge)
    run_due_jobs()
    result = last_trial(judge)
    assert result and result.complete, result and result.trial.error
    print(
        f"Test this judge: {'passed' if result.passed else 'failed'}, with {result.told_apart} of {result.total} pairs"
    )
    for outcome in result.outcomes:
        print(f"  {outcome.language}, {outcome.pair.flaw}: good {outcome.good}, bad {outcome.bad}")


def run_challenge(installation: Installation, track: str, corpus: Path, team: str) -> None:
    from judging.models import Verdict

    began = time.perf_counter()
    installation.run("create", track, "--protocol", f"humdial-{track}", "--simulated")
    installation.run("import", "testset", track, corpus / "testset")
    package = corpus / "submissions" / team
    installation.run("import", "submission", track, package, "--team", team, "--status", "baseline")
    print(installation.run("run", track).stdout, end="")
    if track == "track1":
        write_simulated_ratings(track, corpus / "ratings.csv")
        installation.run("import", "ratings", track, corpus / "ratings.csv")
    installation.run("release", track, "--out", corpus / "release.zip")
    print(installation.run("verify", corpus / "release.zip").stdout, end="")
    installation.run("export", track, "--out", corpus / "results.json")
    (row,) = json.loads((corpus / "results.json").read_bytes())["leaderboard"]
    verdicts = Verdict.objects.filter(response__team__challenge__slug=track)
    print(f"{track}: final {row['final']} on simulated speech, in {time.perf_counter() - began:.0f} s")
    print("  scores given:", dict(Counter(score for each in verdicts for score in each.scores.values())), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-1.7B-Instruct")
    parser.add_argument("--whisper", default="openai/whisper-small")
    parser.add_argument("--threads", type=int, default=os.cpu_count(), help="for llama.cpp")
    parser.add_argument("--languages", nargs="+", choices=["zh", "en"], default=["zh", "en"])
    parser.add_argument("--scenarios", nargs="+", help="of Track II; by default all ten")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        build_track1(folder / "track1", 1, teams=["Aurora"], zipped=False)
        build_track2(folder / "track2", 1, teams=["Attentive"])
        keep_only(folder, arguments.languages, arguments.scenarios)
        rewrite_as_m4a(folder / "track1/submissions/Aurora")
        rewrite_as_streamed_wav(folder / "track2/submissions/Attentive")
        with LlamaServer(folder / "llama", gguf_model(arguments.model), arguments.threads) as llama:
            variables = {
                "HUMDIAL_JUDGE_URL": llama.url,
                "HUMDIAL_JUDGE_MODEL": arguments.model,
                "HUMDIAL_JUDGE_KEY": KEY,
                "HUMDIAL_JUDGE_CONCURRENCY": "1",
                "HUMDIAL_ASR_MODEL": arguments.whisper,
            }
            installation = Installation(folder / "home", variables)
            installation.attach()
            limit_judge()
            run_challenge(installation, "track1", folder / "track1", "Aurora")
            run_challenge(installation, "track2", folder / "track2", "Attentive")
            report_judge_test()


if __name__ == "__main__":
    main()
