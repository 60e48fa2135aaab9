"""The download: scenario encodings, the audio of each round, and the recordings for dialogue quality."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Annotated, Literal

from pydantic import Field

from challenge.audio.names import find_possible_audio
from challenge.common.packages import Member
from challenge.common.problems import Message
from challenge.protocol import Protocol, Task
from challenge.protocol.options import ProfileOptions
from challenge.protocol.validation_messages import spelled
from challenge.readers.content import AudioByRole, AudioRef, ItemContent
from challenge.readers.intake import Intake, ItemData
from challenge.readers.shapes import Id, Seconds, Shape, read_records, read_shaped

ROUND_AUDIO = re.compile(r"dialogue_(\d{1,9})_round_(\d{1,9})$")
RENDERINGS = {"original": "user", "wopause": "user_without_pause", "background": "background"}

Number = Annotated[int, Field(ge=0, lt=10**9)]
DialogueId = Annotated[
    Id,
    spelled(
        r"([A-Za-z_]*_)?[0-9]{1,9}", Message("write a number, alone or after a word and _, such as 12 or dialogue_12")
    ),
]
Label = Annotated[
    str,
    Field(max_length=200),
    spelled(
        r"(?s).*(smooth-turntaking|interruption|pause-handling|background).*",
        Message("use smooth-turntaking, interruption, pause-handling or background"),
    ),
]
Encoding = dict[DialogueId, dict[Number, Label]]
RoundAudio = dict[tuple[int, int], dict[str, Member]]  # by dialogue and round, then by role


class RoundOptions(ProfileOptions):
    encoding: str  # the end of the path of the file that lists the task's rounds
    feature_set: Literal["smooth", "interruption", "pause", "background", "mix2", "mix3", "mix4"] | None = None
    dialogues: str = ""  # the file that names each round's audio, where the audio's own name does not
    recordings: bool = False  # the rounds are the user's turns in continuous recordings


class ListedRound(Shape):
    round: Number
    audio_file: str


class ListedDialogue(Shape):
    dialogue_id: DialogueId
    rounds: list[ListedRound]


class Turn(Shape):
    start: Seconds
    end: Seconds


class Recording(Shape):
    id: Id
    filtered_turn: list[Turn]


def round_key(dialogue: int, number: int) -> str:
    return f"{dialogue:03}/{number:02}"


def turn_key(recording: str, number: int) -> str:
    return f"{recording}/{number:02}"


def dialogue_number(dialogue_id: str) -> int:
    """`safety_012` and `12` are one dialogue."""
    return int(dialogue_id.rpartition("_")[2])


class TestsetReading:
    """A task whose list of rounds is absent is left out, so a part of the download makes a test set too."""

    def __init__(self, protocol: Protocol, intake: Intake) -> None:
        self.protocol = protocol
        self.intake = intake
        self._audio_files = find_possible_audio(intake.package.members)
        self._audio_read: dict[Member, AudioRef | None] = {}

    def items(self) -> Iterator[ItemData]:
        for task in self.intake.track(self.protocol.tasks):
            options = RoundOptions.of(task.options)
            member = self._find(options.encoding)
            if member is None:
                self.intake.report.warning(
                    "The task %(task)s is left out, as there is no %(name)s.",
                    file=self.intake.package.name,
                    task=task.key,
                    name=options.encoding,
                )
            elif options.recordings:
                yield from self._turns(task, member)
            else:
                yield from self._rounds(task, member, options.dialogues)

    def _rounds(self, task: Task, member: Member, audio_list: str) -> Iterator[ItemData]:
        files = self._listed_audio(audio_list) if audio_list else self._named_audio()
        for dialogue_id, rounds in (read_shaped(self.intake, member, Encoding) or {}).items():
            dialogue = dialogue_number(dialogue_id)
            for number, label in rounds.items():
                audio = self._read_audio(files.get((dialogue, number), {}))
                tags = {"dialogue": dialogue, "round": number}
                key = round_key(dialogue, number)
                yield ItemData(self.protocol.languages[0], task.key, key, {"label": label}, audio, tags)

    def _turns(self, task: Task, member: Member) -> Iterator[ItemData]:
        files = {file.path.stem: file for file in self._audio_files}
        for line, recording in read_records(self.intake, member, Recording):
            if recording.id not in files:
                self.intake.report.error(
                    "The audio file %(name)s is not in the package.", file=str(member), line=line, name=recording.id
                )
                continue
            audio = self._read_audio({"recording": files[recording.id]})
            turns = sorted([turn.start, turn.end] for turn in recording.filtered_turn)
            for index in range(len(turns) if audio else 0):
                content: ItemContent = {"turns_at": turns, "turn": index, "seconds": audio["recording"]["seconds"]}
                key, tags = turn_key(recording.id, index + 1), {"dialogue": recording.id, "round": index + 1}
                yield ItemData(self.protocol.languages[0], task.key, key, content, audio, tags)

    def _named_audio(self) -> RoundAudio:
        files: RoundAudio = {}
        for member in self._audio_files:
            role, named = RENDERINGS.get(member.path.parent.name.lower()), ROUND_AUDIO.search(member.path.stem)
            if role and named:
                files.setdefault((int(named[1]), int(named[2])), {})[role] = member
        return files

    def _listed_audio(self, list_name: str) -> RoundAudio:
        """The list's directories are placeholders, so a file is found by its name, anywhere below the list."""
        listing = self._find(list_name)
        if listing is None:
            return {}
        below = {file.path.name: file for file in self._audio_files if file.path.is_relative_to(listing.path.parent)}
        files: RoundAudio = {}
        for _, dialogue in read_records(self.intake, listing, ListedDialogue):
            for listed in dialogue.rounds:
                if file := below.get(PurePosixPath(listed.audio_file.replace("\\", "/")).name):
                    files[dialogue_number(dialogue.dialogue_id), listed.round] = {"user": file}
        return files

    def _read_audio(self, files: dict[str, Member]) -> AudioByRole:
        """Up to eight tasks share a file, which is decoded once."""
        for role, member in files.items():
            if member not in self._audio_read:
                # A continuous recording has a channel for each speaker.
                audio = self.intake.take_audio(member, "error") if role == "recording" else self.intake.audio(member)
                self._audio_read[member] = audio.ref if audio else None
        return {role: ref for role, member in files.items() if (ref := self._audio_read[member])}

    def _find(self, ending: str) -> Member | None:
        for member in self.intake.package.members:
            # The download misspells one folder.
            if f"/{member}".lower().replace("instrcution", "instruction").endswith(f"/{ending.lower()}"):
                return member
        return None
