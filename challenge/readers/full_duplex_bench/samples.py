"""A sample's folder and the JSON files in it."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Annotated, Any

from pydantic import Field

from challenge.audio.names import audio_stem, find_possible_audio
from challenge.common.packages import Member, Package
from challenge.readers.content import AudioByRole
from challenge.readers.duplex.documents import Documents, Transcript, checked_words
from challenge.readers.intake import Intake
from challenge.readers.shapes import Seconds, Shape, Speech, Window, read_shaped


@dataclass
class Sample:
    folder: PurePosixPath
    subset: str
    number: str
    files: dict[str, Member] = field(default_factory=dict)  # by name, in lower case

    @property
    def key(self) -> str:
        return f"{self.subset}/{self.number}"

    def audio(self, role: str) -> Member | None:
        named = [member for member in self.files.values() if audio_stem(member.path).lower() == role]
        found = find_possible_audio(named)
        return next((member for member in found if member.path.suffix.lower() == ".wav"), found[0] if found else None)


class Event(Shape):
    """An entry of pause.json, turn_taking.json or interrupt.json."""

    timestamp: tuple[Seconds, Seconds]  # in turn_taking.json the second time is the next speaker's, and may be earlier
    context: Speech = ""
    interrupt: Speech = ""


class Overlap(Shape):
    """Version 1.5's metadata.json."""

    timestamps: Window
    context_text: Speech = ""
    current_turn_text: Speech = ""


Events = Annotated[list[Event], Field(min_length=1)]
HumanCurves = dict[str, Annotated[list[Annotated[float, Field(ge=0, le=1e9)]], Field(min_length=2)]]


def find_samples(package: Package, role: str) -> list[Sample]:
    """The folders that hold audio of this role. The package itself may be a subset, or one sample."""
    outside = PurePosixPath(package.path.resolve().parent.name, package.folder_name)
    samples: dict[PurePosixPath, Sample] = {}
    for member in package.members:
        folder = member.path.parent
        if folder not in samples:
            samples[folder] = Sample(folder, (outside / folder).parent.name, (outside / folder).name)
        samples[folder].files[member.path.name.lower()] = member
    found = [sample for sample in samples.values() if sample.audio(role)]
    return sorted(found, key=lambda sample: (sample.subset, len(sample.number), sample.number))


def read_words(intake: Intake, sample: Sample, audio: AudioByRole, *, keep_unended: bool = True) -> dict[str, Any]:
    """The transcripts that lie beside the audio, by role."""
    words = {}
    for role, recording in audio.items():
        member = sample.files.get(f"{role}.json")
        transcript = read_shaped(intake, member, Transcript) if member else None
        if transcript is not None:
            transcript.chunks = [chunk for chunk in transcript.chunks if keep_unended or chunk.timestamp[1] is not None]
            found = Documents(words=transcript.words(str(member), intake.report), words_file=str(member))
            words[role] = checked_words(found, recording["seconds"], intake.report)
    return words
