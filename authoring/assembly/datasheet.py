"""The datasheet that comes with an assembled test set: for programs as JSON, and for people as Markdown."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from authoring.assembly.layouts import File, Layout
from authoring.assembly.rules import DUPLEX, scored_position
from authoring.assembly.scripts import ScriptData
from challenge.common.names import fold
from challenge.protocol import Protocol
from challenge.readers.datasheet import FILE_NAME, FORMAT

NOT_RECORDED = "Not recorded."


@dataclass(frozen=True)
class Origin:
    """What neither the table nor the recordings can tell."""

    synthetic: bool = False  # whether any voice is
    voiced_by: str = ""  # the speech model
    consent: str = ""
    drafted_by: str = ""  # for the scripts that name no model themselves


def describe(layout: Layout, scripts: Sequence[ScriptData], origin: Origin, spoken: float) -> dict[str, Any]:
    """What is not recorded is null. It names no speaker, since a datasheet is published."""
    protocol, lines = layout.protocol, [line for script in scripts for line in script.lines]
    counts = Counter((script.language, script.task) for script in scripts)
    models = Counter(script.drafted_by or origin.drafted_by for script in scripts)
    is_duplex = protocol.reader == DUPLEX
    return {
        "format": FORMAT,
        "protocol": protocol.name,
        "split": scripts[0].split or None,
        "synthetic": origin.synthetic,
        "voiced_by": origin.voiced_by or None,
        "items": len(scripts),
        "counts": {
            language: {task.key: counts[language, task.key] for task in protocol.tasks}
            for language in protocol.languages
        },
        "unscored_items": 0 if is_duplex else sum(scored_position(protocol, script) is None for script in scripts),
        "lines": len(lines),
        "emotions": dict(sorted(Counter(line.emotion for line in lines if line.emotion).items())),
        "speakers": len({fold(line.person) for line in lines if line.person}) or None,
        "lines_of_unknown_speakers": sum(not line.person for line in lines),
        "hours": round(layout.seconds / 3600, 6),
        "hours_of_speech": round(spoken / 3600, 6),
        "consent": origin.consent or None,
        "drafted_by": [{"model": model or None, "items": count} for model, count in sorted(models.items())],
        "timing": asdict(layout.timing) if is_duplex else None,
        "items_by_speaker": _items_by_speaker(layout, scripts),
    }


def _items_by_speaker(layout: Layout, scripts: Sequence[ScriptData]) -> dict[str, list[str]]:
    """Only of speakers who go by a number. With it, any copy of the set can be rid of one who withdraws."""
    items = defaultdict(list)
    for script in scripts:
        for number in {line.person for line in script.lines if line.person.isdecimal()}:
            items[number].append(layout.names[script.id])
    return dict(sorted(items.items()))


def datasheet_files(protocol: Protocol, sheet: dict[str, Any]) -> Iterator[File]:
    yield FILE_NAME, (json.dumps(sheet, ensure_ascii=False, indent=2) + "\n").encode()
    yield "datasheet.md", ("\n".join(_markdown(protocol, sheet)) + "\n").encode()


def is_pilot(sheet: dict[str, Any]) -> bool:
    """Whether a language lacks a task."""
    return not all(count for tasks in sheet["counts"].values() for count in tasks.values())


def _markdown(protocol: Protocol, sheet: dict[str, Any]) -> Iterator[str]:
    yield f"# Datasheet: a {sheet['split'] or 'test'} set for {_plain(str(protocol.title))}\n"
    if sheet["synthetic"]:
        yield "**Synthetic voices.** A speech model voiced this set, wholly or in part. Its scores do not show how a"
        yield "system does with people.\n"
    if is_pilot(sheet):
        yield "**A pilot.** It lacks some of the protocol's tasks or languages, so it gives no final.\n"
    yield "## Items\n"
    languages, counts = protocol.languages, sheet["counts"]
    yield _row(["Task", *languages, "Total"])
    yield _row(["---", *["---:"] * (len(languages) + 1)])
    for task in protocol.tasks:
        row = [counts[language][task.key] for language in languages]
        yield _row([f"{_plain(str(task.title))} (`{task.key}`)", *row, sum(row)])
    yield _row(["Total", *(sum(counts[language].values()) for language in languages), sheet["items"]])
    yield "\n## How it was made\n"
    yield from (_row(["Topic", "Fact"]), _row(["---", "---"]))
    yield from map(_row, _facts(sheet))


def _facts(sheet: dict[str, Any]) -> Iterator[tuple[str, object]]:
    yield "Lines", sheet["lines"]
    if sheet["unscored_items"]:
        yield "Dialogues with no turn to score", sheet["unscored_items"]
    if sheet["emotions"]:
        yield "Lines by emotion", ", ".join(f"{_plain(name)} {count}" for name, count in sheet["emotions"].items())
    speakers = sheet["speakers"] or NOT_RECORDED
    if sheet["speakers"] and (unknown := sheet["lines_of_unknown_speakers"]):
        speakers = f"At least {speakers}. Lines whose speaker is not recorded: {unknown}."
    yield "Speakers", speakers
    twins = ", without clean twins" if sheet["timing"] else ""
    yield f"Hours of audio{twins}", _hours(sheet["hours"])
    yield "Hours of recorded speech", _hours(sheet["hours_of_speech"])
    if sheet["synthetic"]:
        yield "Speech model", _plain(sheet["voiced_by"] or NOT_RECORDED)
    yield "Consent", _plain(sheet["consent"] or NOT_RECORDED)
    models = [(each["model"], each["items"]) for each in sheet["drafted_by"]]
    drafted = "; ".join(f"{_plain(model or 'not recorded')} (items: {count})" for model, count in models)
    yield "Model that drafted the scripts", drafted if any(model for model, _ in models) else NOT_RECORDED
    yield "Audio", "Mono, 16 kHz, 16 bits, at the recorded level."
    if timing := sheet["timing"]:
        yield (
            "Digital silence",
            "{lead:g} s at the start, {gap:g} s between segments, {tail:g} s at the end, and {pause:g} s in a pause "
            "that was recorded as two lines.".format(**timing),
        )


def _hours(hours: float) -> str:
    return f"{hours:.3f} ({hours * 3600:.1f} s)"


def _row(cells: Iterable[object]) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"


def _plain(text: str) -> str:
    """Users' text, so that Markdown shows it as it is."""
    return re.sub(r"([\\`*\[\]<>|])", r"\\\1", " ".join(text.split()))
