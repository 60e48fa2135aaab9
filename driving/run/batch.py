"""A command is run once for all the parts that are left. It gets what a team would download, and no more."""

import asyncio
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import SystemRandom

from challenge.audio.decoding import decode_sound
from challenge.common.files import replacing
from challenge.common.packages import Package
from challenge.common.problems import InputError, Message
from challenge.protocol import Fault
from challenge.readers.drive_record import Failure, Take
from challenge.readers.duplex.blind import FOLDERS
from challenge.readers.duplex.outputs import find_outputs
from challenge.readers.intake import Intake, read_submission, reader_for
from challenge.services.http import Misconfigured
from driving.adapters.command import Command
from driving.interfaces.speech import Speech
from driving.run.folder import DriveFolder
from driving.run.plan import Inputs, Progress
from driving.run.recordings import RecordingPart
from driving.run.scripts import Part, Performance

LOG_FILE = "command.log"
TRIAL_FROM_SECONDS = 3600  # of audio. A trial loads the model once more, which is not worth it for less.


class Batch:
    """It has the attributes of `Sessions`."""

    failed_tries = 0

    def __init__(
        self, parts: Sequence[Part], takes: dict[str, Take], system: Command, folder: DriveFolder, inputs: Inputs
    ) -> None:
        self.system, self.folder, self.inputs, self.takes = system, folder, inputs, takes
        self.failures: dict[str, Failure] = {}
        self.log = folder.state / LOG_FILE
        self.parts = [part for part in parts if part.name not in takes]
        # Only recordings have a file each. Other layouts share files, so their outputs are replaced as a whole.
        self.by_recording = all(isinstance(part, RecordingPart) for part in parts)
        if self.parts and not self.by_recording:
            self.parts = list(parts)
        seconds = sum(part.seconds for part in self.parts)
        done = len(parts) - len(self.parts)
        self.progress = Progress(len(parts), done, 0, seconds, is_trial=seconds > TRIAL_FROM_SECONDS and not takes)

    async def run(self) -> None:
        if self.progress.is_trial:
            await self._run(self.parts[:1])
            self.progress = replace(self.progress, is_trial=False)
            self.parts = self.parts[1:] if self.by_recording else self.parts
        if self.parts:
            await self._run(self.parts)
        self.progress = replace(self.progress, done=len(self.takes), failed=len(self.failures), seconds_to_send=0)

    async def _run(self, parts: Sequence[Part]) -> None:
        """Each run has folders of its own, since the command of a killed drive may still be writing."""
        shutil.rmtree(scratch := self.folder.state / "command", ignore_errors=True)
        scratch.mkdir(exist_ok=True)
        work = Path(tempfile.mkdtemp(dir=scratch))
        inputs, outputs = work / "input", work / "output"
        outputs.mkdir()
        outputs.chmod(0o777)  # a container may run as another user
        names = _blind_names([part for part in parts if isinstance(part, RecordingPart)] if self.by_recording else [])
        await asyncio.to_thread(self._write_inputs, parts, names, inputs)
        await self.system.run(inputs, outputs, self.log)
        try:
            with Package(outputs) as package:
                if self.by_recording:
                    await asyncio.to_thread(self._keep_recordings, names, package)
                else:
                    await asyncio.to_thread(self._keep_package, parts, package)
        except InputError as error:
            message = Message(
                "The command's output in %(folder)s cannot be used: %(problem)s",
                folder=str(outputs),
                problem=str(error),
            )
            raise Misconfigured(message) from None
        shutil.rmtree(scratch, ignore_errors=True)

    def _write_inputs(self, parts: Sequence[Part], names: dict[str, RecordingPart], root: Path) -> None:
        for name, part in sorted(names.items()):
            with replacing(root / FOLDERS[part.role] / f"{name}.wav", durable=False) as file:
                file.write(Speech.from_file(self.inputs.read_audio(part.sha256)).wav())
        for each in [] if names else reader_for(self.inputs.protocol).team_inputs(self._items_of(parts).items):
            with replacing(self.folder.inside(each.name, root), durable=False) as file:
                file.write(self.inputs.read_audio(each.sha256) if each.sha256 else each.data)

    def _keep_recordings(self, names: dict[str, RecordingPart], package: Package) -> None:
        """The outputs get their items' names back."""
        found = {output.key.lower(): output.audio[0] for output in find_outputs(Intake(package))}
        if not found.keys() & names.keys():
            raise InputError("Nothing in this package answers an item of the test set.")
        for name, part in names.items():
            if name not in found:
                self._fail(part)
                continue
            try:
                decode_sound(data := b"".join(package.chunks(found[name])))
            except InputError as error:
                self._fail(part, error.message)
            else:
                self._keep(part, {part.path: data})

    def _keep_package(self, parts: Sequence[Part], package: Package) -> None:
        intake = Intake(package, open_input=self.inputs.open_audio)
        responses = read_submission(self.inputs.protocol, intake, self._items_of(parts).items)
        intake.report.raise_errors()
        missing = {response.item for response in responses if Fault.MISSING in response.faults}
        self.takes.clear()
        self.failures.clear()
        self.folder.replace_files({str(member): package.path / member.path for member in package.members})
        for part in parts:
            if missing.isdisjoint(part.items):
                self._keep(part, {})
            else:
                self._fail(part)

    def _items_of(self, parts: Sequence[Part]) -> Inputs:
        ids = {item for part in parts for item in part.items}
        return replace(self.inputs, items=[item for item in self.inputs.items if item.id in ids])

    def _keep(self, part: Part, files: dict[str, bytes]) -> None:
        self.folder.keep(part, Performance(part.take(), files))
        self.takes[part.name] = part.take()

    def _fail(self, part: Part, problem: Message | None = None) -> None:
        problem = problem or Message(
            "The command wrote no output for this item. See %(log)s.", log=f".drive/{LOG_FILE}"
        )
        self.failures[part.name] = Failure(items=list(part.items), role=part.role, problem=problem.to_json())


def _blind_names(parts: Sequence[RecordingPart]) -> dict[str, RecordingPart]:
    """As in the blind test set, each role is shuffled by itself."""
    names: dict[str, RecordingPart] = {}
    for role, folder in FOLDERS.items():
        holders = [part for part in parts if part.role == role]
        SystemRandom().shuffle(holders)
        names |= {f"{folder}-{number:06d}": part for number, part in enumerate(holders, 1)}
    return names
