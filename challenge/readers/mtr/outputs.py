"""A system's outputs: a two-channel recording of each round, the times that its runner noted, and any transcripts."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import Annotated

from pydantic import AliasChoices, BeforeValidator, Field

from challenge.audio.channels import Choice, channels_differ, find_input
from challenge.audio.decoding import Sound
from challenge.audio.names import audio_stem, find_possible_audio, has_audio_suffix
from challenge.common.packages import Member
from challenge.common.problems import Message
from challenge.common.tables.headers import normalise
from challenge.common.text import with_plain_keys
from challenge.protocol import Fault, Protocol
from challenge.readers.content import ResponseContent, WordsByRole
from challenge.readers.intake import Intake, ItemData, ResponseData
from challenge.readers.mtr.testset import DialogueId, Number, RoundOptions, dialogue_number, round_key, turn_key
from challenge.readers.shapes import Seconds, Shape, Speech, Window, read_records, read_shaped

TIMES_FILES = ("rounds.json", "rounds.jsonl")
ROUND_FILE = re.compile(r"_(\d{1,9})_round_(\d{1,9})(?:_|$)", re.IGNORECASE)
TURN_FOLDER = re.compile(r"turn(\d{1,9})", re.IGNORECASE)
WINDOWS = {
    "user": "user",
    "model": "answer",
    "interruption": "interruption",
    "pause": "pause",
    "background": "background",
}

Place = tuple[str, str]  # an item's task and key


class NotedRound(Shape):
    dialogue_id: DialogueId
    round_num: Number
    timestamp: Annotated[dict[str, Seconds | None], BeforeValidator(with_plain_keys)]


class TimedWord(Shape):
    start: Seconds
    end: Seconds
    text: Speech = Field("", validation_alias=AliasChoices("text", "word"))


class TimedSegment(Shape):
    timestamp: Window
    text: Speech
    words: list[TimedWord] = []


class Transcripts(Shape):
    model: list[TimedSegment]
    user: list[TimedSegment] | None = None


class OutputReading:
    """Each task's files lie in a folder with the task's name, since sets reuse dialogue numbers and labels."""

    def __init__(self, protocol: Protocol, intake: Intake, items: Sequence[ItemData]) -> None:
        self.protocol = protocol
        self.intake = intake
        self.options = {task.key: RoundOptions.of(task.options) for task in protocol.tasks}
        self.items = {(item.task, item.key): item for item in items}
        self._members = {member.path: member for member in intake.package.members}

    def responses(self) -> Iterator[ResponseData]:
        recordings, noted = self._find_recordings(), self._read_times()
        for task in dict.fromkeys(task for task, _ in self.items):
            absent = [key for of, key in self.items if of == task and (of, key) not in recordings]
            if absent:
                self.intake.report.warning(
                    "%(count)s rounds have no recording, so they fail. The first is %(first)s.",
                    file=task,
                    count=len(absent),
                    first=absent[0],
                )
        for place, member in self.intake.track(list(recordings.items())):
            yield self._read_response(self.items[place], member, noted.get(place, {}))

    def _read_response(self, item: ItemData, member: Member, times: dict[str, float]) -> ResponseData:
        audio = self.intake.take_audio(member, "warning", lambda sound: self._check_channels(item, sound))
        if audio and audio.facts.channels != 2:
            self.intake.report.warning("This needs two channels, the user's and the model's.", file=str(member))
        if audio is None or audio.facts.channels != 2:
            return ResponseData(item.id, faults=[Fault.NO_AUDIO])
        windows = _windows(times)
        if feature_set := self.options[item.task].feature_set:
            for name in windows_needed(item.content["label"], feature_set):
                if WINDOWS[name] not in windows:
                    self.intake.report.error(
                        "rounds.json gives no %(name)s_start and %(name)s_end for this round, or they are reversed.",
                        file=str(member),
                        name=name,
                    )
        content: ResponseContent = {"windows": windows, "from": times.get("user_start", 0.0)}
        beside = self._members.get(member.path.with_suffix(".json"))
        if transcripts := beside and read_shaped(self.intake, beside, Transcripts):
            content["transcripts"] = transcripts.model_dump(mode="json", exclude_none=True)
            content["words"] = _words_by_channel(transcripts, item.content["model_channel"])
        return ResponseData(item.id, content, {"output": audio.ref})

    def _check_channels(self, item: ItemData, sound: Sound) -> Choice:
        """Warns of channels that look wrong. Both are kept, and the protocol says which is the model's."""
        if sound.facts.channels != 2 or sound.facts.silent:
            return Choice()
        if not channels_differ(sound):
            return Choice(None, Message("Both channels are the same, so the user cannot be told from the model."))
        heard = self.intake.input(item.audio.get("user"))
        if heard and item.content["model_channel"] in find_input(sound, heard):
            warning = Message("The model's channel holds the user's voice. Check model_channel in the protocol.")
            return Choice(None, warning)
        return Choice()

    def _find_recordings(self) -> dict[Place, Member]:
        found: dict[Place, Member] = {}
        ignored = []
        for member in find_possible_audio(self.intake.package.members):
            place = self._place_of(member.path)
            if place is None or place not in self.items:
                ignored += [member] if has_audio_suffix(member) else []
            elif found.setdefault(place, member) is not member:
                self.intake.report.error("This round is also in %(other)s.", file=str(member), other=str(found[place]))
        if ignored:
            self.intake.report.warning(
                "%(count)s files like this one match no round, and are ignored. Is each in its task’s folder?",
                file=str(ignored[0]),
                count=len(ignored),
            )
        return found

    def _read_times(self) -> dict[Place, dict[str, float]]:
        noted: dict[Place, dict[str, float]] = {}
        for member in self.intake.package.members:
            task = self._task_of(member.path) if member.path.name.lower() in TIMES_FILES else None
            if task is None:
                continue
            for line, entry in read_records(self.intake, member, NotedRound):
                place = (task, round_key(dialogue_number(entry.dialogue_id), entry.round_num))
                if place in noted:
                    self.intake.report.error("This round is listed twice.", file=str(member), line=line)
                noted[place] = {name: time for name, time in entry.timestamp.items() if time is not None}
        return noted

    def _place_of(self, path: PurePosixPath) -> Place | None:
        if turn := TURN_FOLDER.fullmatch(path.parent.name):
            task = next((key for key, options in self.options.items() if options.recordings), "")
            return task, turn_key(path.stem, int(turn[1]))
        named, folder_task = ROUND_FILE.search(audio_stem(path)), self._task_of(path)
        return (folder_task, round_key(int(named[1]), int(named[2]))) if named and folder_task else None

    def _task_of(self, path: PurePosixPath) -> str | None:
        """`safety_smooth/` and `Safety/smooth/` both name a task, and so may the package itself."""
        folders = [self.intake.package.folder_name, *path.parent.parts]
        tasks = {normalise(task.key): task.key for task in self.protocol.tasks}
        for end in range(len(folders), 0, -1):
            for start in (max(0, end - 2), end - 1):
                if task := tasks.get(normalise("".join(folders[start:end]))):
                    return task
        return None


def windows_needed(label: str, feature_set: str) -> list[str]:
    """The pairs of times without which a round could only fail."""
    if feature_set in ("pause", "background"):
        return ["user" if feature_set == "pause" else "background"]
    needed = ["interruption" if "interruption" in label and "smooth" not in label else "user", "model"]
    return [*needed, "background"] if feature_set == "mix4" and "background" in label else needed


def _words_by_channel(transcripts: Transcripts, model_channel: int) -> WordsByRole:
    """The transcripts' words, in the form that the timeline page reads."""
    sides = {model_channel: transcripts.model, 1 - model_channel: transcripts.user}
    return {
        f"output:{channel}": [[word.text, word.start, word.end] for segment in segments for word in segment.words]
        for channel, segments in sides.items()
        if segments is not None
    }


def _windows(times: dict[str, float]) -> dict[str, list[float]]:
    pairs = {window: (times.get(f"{name}_start"), times.get(f"{name}_end")) for name, window in WINDOWS.items()}
    return {
        window: [start, end]
        for window, (start, end) in pairs.items()
        if start is not None and end is not None and start <= end
    }
