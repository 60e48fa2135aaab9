"""The reader "dialogues"."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any

from challenge.common.problems import Message
from challenge.protocol import Settings
from challenge.protocol.validation_messages import spelled
from challenge.readers.audio_index import AudioIndex
from challenge.readers.dialogues.records import TaskOptions, read_records, task_options
from challenge.readers.dialogues.replies import ReplyReader
from challenge.readers.dialogues.testset import add_user_audio, input_files, item_of, read_items, scored_item
from challenge.readers.intake import (
    InputFile,
    Intake,
    ItemData,
    PackageKind,
    Reader,
    ResponseData,
    driven_items,
    require_reply,
)
from challenge.readers.turns import with_each_turn_scored


class DialogueReader(Reader):
    class Options(Settings):
        # Teams download their inputs in the folder <root>-Test.
        root: Annotated[str, spelled(r"[\w-]+", Message("use only letters, digits, _ and -"))] = "dialogues"

    TaskOptions = TaskOptions
    options: Options

    def read_testset(self, intake: Intake) -> Iterable[ItemData]:
        return read_items(self.protocol, intake)

    def read_submission(self, intake: Intake, items: Sequence[ItemData]) -> Iterable[ResponseData]:
        return ReplyReader(self.protocol, intake, read_records(self.protocol, intake)).read(items)

    def team_inputs(self, items: Sequence[ItemData]) -> Iterable[InputFile]:
        return input_files(self.protocol, f"{self.options.root}-Test", items)

    def read_inputs(self, intake: Intake) -> list[ItemData]:
        records = read_records(self.protocol, intake).values()
        index, items = AudioIndex(intake.package, self.protocol.languages), []
        for record in intake.track([record for record in records if record.turns]):
            item = item_of(self.protocol, record)
            add_user_audio(record, item, index, intake)
            is_labelled = all(turn["emotion"] for turn in item.content["turns"])
            items.append(item if is_labelled else list(with_each_turn_scored(item))[-1])
        return items

    def example_paths(self, kind: PackageKind) -> list[str]:
        languages, paths = self.protocol.languages, []
        for task in self.protocol.tasks:
            stem = f"{languages[0]}/{task_options(task).file}"
            paths.append(f"{stem}.jsonl")
            if kind == "testset":
                paths.append(f"{stem}/<dialogue_id>_<turn_id>.wav")
            elif "audio" in self.protocol.needs_of(task.key):
                paths.append(f"{stem}/<dialogue_id>_<turn_id>_response.wav")
        return [*paths, *(f"{language}/…" for language in languages[1:])]

    def without_labels(self, items: Sequence[ItemData]) -> list[ItemData]:
        return [each for item in items for each in self._possible_items(item)]

    def follow_correction(self, item: ItemData, before: ItemData) -> None:
        derived = scored_item(self.protocol, item.id, item.content["turns"])
        item.content["scored_turn"], item.left_out = derived.content["scored_turn"], derived.left_out

    def layout(self) -> Any:
        tasks = {
            task.key: (task_options(task), "audio" in self.protocol.needs_of(task.key)) for task in self.protocol.tasks
        }
        return super().layout(), tasks

    def check(self, intake: Intake, testset: Intake | None) -> None:
        """With no test set, the package's own dialogues stand in for it."""
        answered = read_records(self.protocol, intake)
        asked = self._read_inputs(testset) if testset else (item_of(self.protocol, each) for each in answered.values())
        items: list[ItemData] = []
        for item in driven_items(intake, list(asked)):
            is_labelled = all(turn["emotion"] for turn in item.content["turns"])
            items += [item] if is_labelled else self._possible_items(item)
        intake.open_input = testset.open_audio if testset else None
        require_reply(intake, list(ReplyReader(self.protocol, intake, answered).read(items)), items)

    def _read_inputs(self, testset: Intake) -> Iterable[ItemData]:
        """The test set's items, with or without labels. The user's audio shows which channel of a reply holds it."""
        index = AudioIndex(testset.package, self.protocol.languages)
        for record in read_records(self.protocol, testset).values():
            item = item_of(self.protocol, record)
            if "audio" in self.protocol.needs_of(item.task):
                add_user_audio(record, item, index, testset)
            yield item

    def _possible_items(self, item: ItemData) -> Iterable[ItemData]:
        is_known = task_options(self.protocol.task(item.task)).scored_turn == "last"
        return [item] if is_known else with_each_turn_scored(item)
