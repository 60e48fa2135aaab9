"""The reader "duplex"."""

from collections.abc import Iterable, Sequence
from typing import Any

from challenge.common.problems import InputError
from challenge.protocol import Protocol
from challenge.protocol.validation_messages import Mistake
from challenge.protocol.warnings import find_unread_keys
from challenge.readers.duplex.blind import blind_inputs, draw_blind_names, keep_blind_names
from challenge.readers.duplex.events import find_event
from challenge.readers.duplex.options import DuplexOptions
from challenge.readers.duplex.outputs import SubmissionReading
from challenge.readers.duplex.team_check import check_form, read_blind_inputs
from challenge.readers.duplex.testset import TestSetReading
from challenge.readers.intake import InputFile, Intake, ItemData, PackageKind, Reader, ResponseData, read_submission


class DuplexReader(Reader):
    Options = DuplexOptions
    options: DuplexOptions

    @classmethod
    def find_warnings(cls, protocol: Protocol) -> Iterable[Mistake]:
        """A scenario whose table has a misspelt name would get the default shape, and so the wrong event."""
        options = DuplexOptions.of(protocol.reading, "reading")
        yield from find_unread_keys("reading.scenarios", options.scenarios, [task.key for task in protocol.tasks])

    def read_testset(self, intake: Intake) -> Iterable[ItemData]:
        items = TestSetReading(self.protocol, self.options, intake).items()
        # Names drawn for a test set that is not stored would pair blind outputs with the wrong items.
        if intake.keep:
            draw_blind_names(items, intake)
        return items

    def read_submission(self, intake: Intake, items: Sequence[ItemData]) -> Iterable[ResponseData]:
        return SubmissionReading(self.protocol, self.options, intake, items).responses()

    def team_inputs(self, items: Sequence[ItemData]) -> Iterable[InputFile]:
        return blind_inputs(items)

    def read_inputs(self, intake: Intake) -> list[ItemData]:
        return read_blind_inputs(intake) or super().read_inputs(intake)

    def example_paths(self, kind: PackageKind) -> list[str]:
        if kind == "team_upload":
            return ["test/test-000001_output.wav", "clean/clean-000001_output.wav"]
        names = ["<id>_output.wav", "clean_<id>_output.wav"]
        if kind == "testset":
            names = ["<id>.wav", "<id>.json", "clean_<id>.wav"]
        return [f"{self.protocol.languages[0]}/{self.protocol.tasks[0].key}/{name}" for name in names]

    def keep_secrets(self, items: Sequence[ItemData], earlier: Sequence[ItemData]) -> None:
        keep_blind_names(items, earlier)

    def follow_correction(self, item: ItemData, before: ItemData) -> None:
        shape = self.options.shape(item.task)
        if shape.event_segment is None:  # a pause, which no segment marks
            return
        event = find_event([(each["start"], each["end"]) for each in item.content["segments"]], [], shape)
        derived = list(event) if event else None
        if item.content["event"] not in (derived, before.content["event"]):
            raise InputError("This item's event is one of its segments. Correct that segment's times.")
        item.content["event"] = derived

    def layout(self) -> Any:
        """The tolerance decides only what is warned of, so it may change."""
        tasks = {task.key: self.options.shape(task.key) for task in self.protocol.tasks}
        return self.protocol.reader, self.protocol.languages, self.options.language_names, tasks

    def check(self, intake: Intake, testset: Intake | None) -> None:
        if testset is None:
            check_form(intake)
        elif items := read_blind_inputs(testset):
            intake.open_input = testset.open_audio
            read_submission(self.protocol, intake, items)
        else:
            super().check(intake, testset)
