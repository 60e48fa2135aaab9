"""The share of usable drafts from a real model on llama.cpp.

python -m benchmarks.drafting --model HuggingFaceTB/SmolLM2-1.7B-Instruct --drafts 20

Each outline gets one request, where a drafting job makes up to three. A draft is usable if it can be read, passes every
check and is no near-duplicate. Whether it also makes sense is for a reviewer: `--table` keeps the drafts to be read.
"""

import argparse
import random
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import cycle, islice
from pathlib import Path

from authoring.assembly.scripts import ScriptData
from authoring.assembly.table import HEADER, rows_of
from authoring.drafting.checks import find_faults
from authoring.drafting.drafts import read_draft, write_question
from authoring.drafting.duplicates import find_duplicates
from authoring.drafting.outlines import Outliner, default_material, drafted_tasks
from benchmarks.llama import KEY, LlamaServer, gguf_model
from challenge.common.problems import InputError
from challenge.common.tables.writer import Sheet, write_csv
from challenge.protocol import Protocol, load_protocol
from judging.llm.client import Client, Endpoint

TRACKS = ("humdial-track1", "humdial-track2")
MOST_TOKENS = 400


@dataclass
class Attempt:
    script: ScriptData | None = None
    reasons: set[str] = field(default_factory=set)


def draft(client: Client, protocol: Protocol, language: str, count: int, seed: int) -> list[Attempt]:
    material, dice = default_material(protocol, language), random.Random(seed)
    outliners = [Outliner(protocol, language, task, material, dice) for task in drafted_tasks(protocol)]
    attempts = []
    for number, outliner in enumerate(islice(cycle(outliners), count), 1):
        outline = outliner.next()
        question = write_question(outline, material.prompts, {"max_tokens": MOST_TOKENS})
        question.parameters["seed"] = seed + number
        try:
            written = read_draft(outline, client.complete(question))
        except InputError as error:
            attempts.append(Attempt(reasons={str(error.message)}))
            continue
        script = ScriptData(f"{language}_{number:04d}", language, outline.task, written.lines, topic=outline.topic)
        faults = find_faults(protocol, script, written.premise).problems
        reasons = {fault.message.template.replace("Line %(number)s", "A line") for fault in faults}
        attempts.append(Attempt(script, reasons))
    read = [(attempt, " ".join(line.text for line in attempt.script.lines)) for attempt in attempts if attempt.script]
    for position in find_duplicates([text for _, text in read]):
        read[position][0].reasons.add("It is a near-duplicate.")
    return attempts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-1.7B-Instruct")
    parser.add_argument("--drafts", type=int, default=20, help="for each track and language")
    parser.add_argument("--tracks", nargs="+", choices=TRACKS, default=TRACKS)
    parser.add_argument("--languages", nargs="+", default=["en", "zh"])
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--table", type=Path, help="a CSV file for the drafts; their faults stand under status")
    options = parser.parse_args()
    rows = []
    with (
        tempfile.TemporaryDirectory() as folder,
        LlamaServer(Path(folder, "llama"), gguf_model(options.model), options.threads) as server,
    ):
        client = Client(Endpoint(f"{server.url}/v1", options.model, KEY, timeout=900))
        for track in options.tracks:
            for language in options.languages:
                started = time.monotonic()
                attempts = draft(client, load_protocol(track), language, options.drafts, options.seed)
                usable, each = sum(not a.reasons for a in attempts), (time.monotonic() - started) / len(attempts)
                share = f"{usable} of {len(attempts)} usable ({usable / len(attempts):.0%})"
                print(f"{track}, {language}: {share}, {each:.0f} s each")
                for reason, count in Counter(reason for a in attempts for reason in a.reasons).most_common():
                    print(f"  {count:3}  {reason}")
                print(end="", flush=True)
                rows += [replace(a.script, status=" ".join(sorted(a.reasons))) for a in attempts if a.script]
    if options.table:
        with options.table.open("wb") as file:
            write_csv(file, Sheet("Lines", HEADER, rows_of(rows)))


if __name__ == "__main__":
    main()
