"""The scripts of the layouts in which each recording is played whole, and gives an output on the same clock."""

import asyncio
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from challenge.readers.duplex.blind import FOLDERS
from challenge.readers.duplex.outputs import OUTPUT_ROLES
from challenge.readers.intake import ItemData
from driving.clock import play
from driving.interfaces.speech import Speech
from driving.interfaces.stream import StreamSystem
from driving.run.notes import Notes
from driving.run.plan import Inputs
from driving.run.scripts import Part, Performance, Script


@dataclass
class RecordingPart(Part):
    inputs: Inputs
    sha256: str
    path: str  # of the output, in the package

    async def perform(self, system: StreamSystem, notes: Notes) -> Performance:
        speech = await asyncio.to_thread(lambda: Speech.from_file(self.inputs.read_audio(self.sha256)))
        heard = await play(system, speech)
        take = self.take(
            events=heard.events, worst_lateness=heard.worst_lateness, session=heard.session, usage=heard.usage
        )
        return Performance(take, {self.path: await asyncio.to_thread(heard.speech.wav)})


class RecordingScript(Script):
    duplex = True

    def parts(self, items: Sequence[ItemData]) -> Iterator[RecordingPart]:
        for item in items:
            for role in OUTPUT_ROLES:
                if audio := item.audio.get(role):
                    path = self.output_path(item, role)
                    yield RecordingPart([item.id], role, audio["seconds"], self.inputs, audio["sha256"], path)

    @abstractmethod
    def output_path(self, item: ItemData, role: str) -> str: ...


class DuplexScript(RecordingScript):
    def output_path(self, item: ItemData, role: str) -> str:
        if not item.task:  # It is from the blind test set that teams download.
            return f"{FOLDERS[role]}/{item.key}_output.wav"
        return f"{item.language}/{item.task}/{'clean_' if role == 'clean_input' else ''}{item.key}_output.wav"


class FullDuplexBenchScript(RecordingScript):
    def output_path(self, item: ItemData, role: str) -> str:
        return f"{item.key}/{OUTPUT_ROLES[role]}.wav"
