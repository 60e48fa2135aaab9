from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from pydantic import Field

from challenge.intake import InputFile, Intake, ItemData, Reader, ResponseData
from challenge.protocol import Settings
from challenge.readers.dialogues.records import Record, TaskOptions, read_records
from challenge.readers.dialogues.replies import ReplyReader
from challenge.readers.dialogues.testset import input_files, item_of, read_items


class DialogueReader(Reader):
    class Options(Settings):
        root: str = Field("dialogues", pattern=r"^[\w-]+$")  # teams download their inputs in the folder <root>-Test

    TaskOptions = TaskOptions

    def read_testset(self, intake: Intake) -> Iterable[ItemData]:
        return read_items(self.protocol, intake)

    def read_submission(self, intake: Intake, items: Sequence[ItemData]) -> Iterable[ResponseData]:
        return ReplyReader(self.protocol, intake, read_records(self.protocol, intake)).read(items)

    def team_inputs(self, items: Sequence[ItemData]) -> Iterable[InputFile]:
        return input_files(self.protocol, f"{self.options.root}-Test", items)

    def layout(self) -> Any:
        return super().layout(), [TaskOptions.of(task) for task in self.protocol.tasks]

    def check(self, intake: Intake, testset: Intake | None) -> None:
        """With no test set, the package's own dialogues stand in for it."""
        answered = read_records(self.protocol, intake)
        asked = read_records(self.protocol, testset) if testset else answered
        items = [item for record in asked.values() for item in self._possible_items(record)]
        list(ReplyReader(self.protocol, intake, answered).read(items))

    def _possible_items(self, record: Record) -> Iterator[ItemData]:
        """Without the emotions, any turn may be the one that is scored."""
        item = item_of(self.protocol, record)
        turns = item.content["turns"]
        rule = TaskOptions.of(self.protocol.task(item.task)).scored_turn
        if rule == "last" or all(turn["emotion"] for turn in turns):
            yield item
        else:
            for position in range(len(turns)):
                yield replace(item, content={"turns": turns, "scored_turn": position}, left_out=None)
