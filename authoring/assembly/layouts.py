"""The files of one item, in HumDial's two published layouts."""

import hashlib
import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields

import numpy as np

from authoring.assembly.recordings import Performance
from authoring.assembly.rules import Scenario, scenario_of
from authoring.assembly.scripts import BREAK, BREAK_MARK, ScriptData
from authoring.assembly.speech import RATE, SHORTEST_PAUSE
from challenge.audio.decoders import Samples
from challenge.audio.names import AUDIO_SUFFIXES
from challenge.audio.wav import write_wav
from challenge.common import limits
from challenge.common.names import fold
from challenge.common.problems import InputError, Report
from challenge.protocol import Protocol
from challenge.readers.dialogues.reader import DialogueReader
from challenge.readers.dialogues.records import task_options
from challenge.readers.duplex.options import DuplexOptions
from challenge.readers.intake import ItemId

File = tuple[str, bytes]
LONGEST_SILENCE = 120  # seconds
_KEY_BYTES = 180  # leaves room in a file's name for what is put around the id
_LINES_FOR_ECHO = 4  # A room shows in most of its speaker's lines, where a word that fades shows in few.


@dataclass(frozen=True)
class Timing:
    """The silences of a full-duplex item, in seconds."""

    gap: float = 5.0  # between segments
    tail: float = 10.0  # after the last
    pause: float = 2.0  # between the two lines of a pause
    lead: float = 0.5  # before the first

    def __post_init__(self) -> None:
        for name in (field.name for field in fields(self)):
            least = 0.1 if name in ("gap", "pause") else 0
            if math.isnan(value := getattr(self, name)) or not least <= value <= LONGEST_SILENCE:
                raise InputError(
                    "%(name)s must be from %(least)s to %(most)s seconds.", name=name, least=least, most=LONGEST_SILENCE
                )


class Layout:
    """Turns scripts into files. `seconds` counts the audio that a system hears, without clean twins."""

    def __init__(self, protocol: Protocol, timing: Timing, report: Report) -> None:
        self.protocol, self.timing, self.report = protocol, timing, report
        self.seconds = 0.0
        self.names: dict[ItemId, str] = {}  # of each script's item, in full, as an import will know it
        self._keys: set[tuple[str, str, str]] = set()
        self._records: dict[str, list[str]] = defaultdict(list)
        # For each line of a speaker: whether it dies away, and its script.
        self._endings: dict[str, list[tuple[bool, ScriptData]]] = defaultdict(list)

    def item_files(self, script: ScriptData, performances: Sequence[Performance]) -> Iterator[File]:
        scenario = scenario_of(self.protocol, script.task)
        key = self._choose_key(script, is_duplex=scenario is not None)
        self.names[script.id] = f"{script.language}/{script.task}/{key}"
        if scenario is None:
            return self._dialogue(script, key, performances)
        return self._duplex(script, key, scenario, performances)

    def last_files(self) -> Iterator[File]:
        return ((name, "".join(records).encode()) for name, records in self._records.items())

    def warn_of_echoes(self) -> None:
        """Once for each speaker, when all items are laid out."""
        for endings in self._endings.values():
            late = [script for dies_away, script in endings if dies_away]
            if len(late) >= _LINES_FOR_ECHO and 2 * len(late) > len(endings):
                self.report.warning(
                    "Of %(total)s lines by a speaker of %(item)s, %(count)s die away slowly, as in a room with an "
                    "echo. Their annotations may end 0.1 s late or more.",
                    total=len(endings),
                    item=late[0].item,
                    count=len(late),
                    **late[0].place(),
                )

    def _choose_key(self, script: ScriptData, *, is_duplex: bool) -> str:
        """The item's name, unless a file system or the reader would take it for something else."""
        key = re.sub(r'[\x00-\x1f\\/:*?"<>|]|^\.', "-", script.item)
        if len(key.encode()) > _KEY_BYTES:
            mark = hashlib.sha256(key.encode()).hexdigest()[:8]
            key = f"{key.encode()[: _KEY_BYTES - 9].decode(errors='ignore')}-{mark}"
        if is_duplex and re.match(r"(?i)clean(_|$)|(test|clean)-\d+$", key):
            key = f"item_{key}"
        if is_duplex and key.lower().endswith(("_output", "_sentence", "_timestamp", ".drive", ".", *AUDIO_SUFFIXES)):
            key = f"{key}_item"
        while (script.language, script.task, fold(key)) in self._keys:
            key = f"{key}_2"
        self._keys.add((script.language, script.task, fold(key)))
        if key != script.item:
            self.report.warning(
                "Item %(item)s is called %(key)s in the test set, as its own name would be misread in a file's name.",
                item=script.item,
                key=key,
                **script.place(),
            )
        return key

    def _dialogue(self, script: ScriptData, key: str, performances: Sequence[Performance]) -> Iterator[File]:
        root = f"{DialogueReader(self.protocol).options.root}-{(script.split or 'test').title()}/{script.language}"
        stem, turns = task_options(self.protocol.task(script.task)).file, []
        for number, performance in enumerate(performances, 1):
            name, samples, line = f"{stem}/{key}_{number}.wav", performance.turn(), performance.line
            turns.append({"turn_id": number, "text": line.text, "emotion": line.emotion, "split_audio_file": name})
            self.seconds += len(samples) / RATE
            yield f"{root}/{name}", _wav(samples)
        record = json.dumps({"dialogue_id": key, "turns": turns}, ensure_ascii=False)
        # Some readers of JSON Lines end a line at these characters too.
        record = re.sub("[\x85\u2028\u2029]", lambda match: f"\\u{ord(match[0]):04x}", record)
        self._records[f"{root}/{stem}.jsonl"].append(record + "\n")

    def _duplex(
        self, script: ScriptData, key: str, scenario: Scenario, performances: Sequence[Performance]
    ) -> Iterator[File]:
        names = DuplexOptions.of(self.protocol.reading, "reading").language_names.get(script.language, [])
        language = "cn" if "cn" in names else script.language
        root = f"dev/{language}_dev" if script.split == "dev" else f"test/{language}_test_nondev"
        folder = f"{root}/{script.task}"
        for each in performances:
            speaker = fold(each.line.person) or f"{script.language} {each.line.speaker}"
            self._endings[speaker].append((each.speech.dies_away, script))
        for line in (each.line for each in performances if each.speech.has_breathy_edge):
            self.report.warning(
                "Line %(number)s of %(item)s seems to begin or end with a breath, which its annotation then includes.",
                number=line.number,
                item=script.item,
                **script.place(line),
            )
        if scenario.event is None:
            parts = [self._pause(script, performances)]
        else:
            parts = [(_whole_milliseconds(each.words()), each.line.text) for each in performances]
        segments, start = [], _length(self.timing.lead)
        for samples, text in parts:
            segments.append(_Segment(start, samples, text))
            start = segments[-1].end + _length(self.timing.gap)
        length = segments[-1].end + _length(self.timing.tail)
        if length > limits.AUDIO_SECONDS * RATE:
            raise InputError(
                "Audio of this kind may be at most %(limit)s seconds long.",
                limit=limits.AUDIO_SECONDS,
                **script.place(),
            )
        self.seconds += length / RATE
        yield f"{folder}/{key}.wav", _render(segments, length)
        yield f"{folder}/{key}.json", _annotation(segments, length)
        if scenario.has_clean:
            shift = segments[scenario.clean_from].start - segments[0].start
            kept = [
                _Segment(each.start - shift, each.samples, each.text)
                for position, each in enumerate(segments)
                if position >= scenario.clean_from and position != scenario.event
            ]
            yield f"{folder}/clean_{key}.wav", _render(kept, length - shift)
            if shift:  # On a clock of its own, it needs an annotation of its own.
                yield f"{folder}/clean_{key}.json", _annotation(kept, length - shift)

    def _pause(self, script: ScriptData, performances: Sequence[Performance]) -> tuple[Samples, str]:
        """One segment, which spans the pause. A single line keeps the pause that its speaker made."""
        first, *rest = performances
        if not rest and first.speech.longest_pause < SHORTEST_PAUSE:
            self.report.warning(
                "No pause is heard in the recording of %(item)s. Record it again, or as two lines.",
                item=script.item,
                **script.place(),
            )
        pieces = [first.words()]
        for each in rest:
            pieces += [np.zeros(_length(self.timing.pause), np.float32), each.words()]
        words = (part.strip() for each in performances for part in BREAK_MARK.split(each.line.text))
        return _whole_milliseconds(np.concatenate(pieces)), f" {BREAK} ".join(filter(None, words))


@dataclass(frozen=True)
class _Segment:
    start: int  # in samples
    samples: Samples
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.samples)


def _length(seconds: float) -> int:
    return round(seconds * 1000) * RATE // 1000


def _whole_milliseconds(samples: Samples) -> Samples:
    """So that times with three decimals are exact."""
    return np.pad(samples, (0, -len(samples) % (RATE // 1000)))


def _render(segments: Sequence[_Segment], length: int) -> bytes:
    samples = np.zeros(length, np.float32)
    for segment in segments:
        samples[segment.start : segment.end] = segment.samples
    return _wav(samples)


def _annotation(segments: Sequence[_Segment], length: int) -> bytes:
    entries = [{"xmin": each.start / RATE, "xmax": each.end / RATE, "text": each.text} for each in segments]
    annotation = {"final_duration": length / RATE, "speech_segments": entries}
    return (json.dumps(annotation, ensure_ascii=False, indent=2) + "\n").encode()


def _wav(samples: Samples) -> bytes:
    """Mono, with 16 bits."""
    steps = np.rint(samples * np.float32(2**15)).clip(-(2**15), 2**15 - 1)
    return write_wav((steps / np.float32(2**15))[:, None], RATE)
