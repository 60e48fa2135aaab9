"""The reader of questions and dialogues in JSON Lines."""

import json
from collections.abc import Iterator, Sequence
from typing import Literal

from pydantic import Field

from challenge.protocol import Settings
from challenge.readers.intake import InputFile, Intake, ItemData, Reader, ResponseData
from challenge.readers.questions.submission import SubmissionReading
from challenge.readers.questions.testset import MOST_TURNS, read_items
from challenge.readers.turns import with_each_turn_scored

GIVEN_TO_TEAMS = ("question", "options", "profile")


class QuestionsReader(Reader):
    class TaskOptions(Settings):
        form: Literal["choice", "reply", "dialogue"] = "choice"
        conditions: bool = False  # each item says whether its voice and its words agree
        most_turns: int = Field(MOST_TURNS, ge=1, le=99)  # of a dialogue
        replies_of: str = ""  # this task has no records: its items are the replies in that task's dialogues

    task_options_read = tuple(TaskOptions.model_fields)

    def read_testset(self, intake: Intake) -> Iterator[ItemData]:
        return read_items(self.protocol, intake)

    def read_submission(self, intake: Intake, items: Sequence[ItemData]) -> Iterator[ResponseData]:
        return SubmissionReading(self.protocol, intake, items).responses()

    def without_labels(self, items: Sequence[ItemData]) -> list[ItemData]:
        hidden = {task.key for task in self.protocol.tasks if task.options.get("form") == "reply"}
        return [each for item in items for each in (with_each_turn_scored(item) if item.task in hidden else [item])]

    def team_inputs(self, items: Sequence[ItemData]) -> Iterator[InputFile]:
        """A turn's text is given only where it has no audio; its emotion and the answer never are."""
        lines, files = [], {}
        for item in items:
            if "replies_of" in self.protocol.task(item.task).options:
                continue
            turns = []
            for index, turn in enumerate(item.content["turns"]):
                if audio := item.audio.get(f"turn{index}"):
                    name = f"audio/{audio['sha256'][:16]}.wav"
                    files[name] = audio["sha256"]
                turns.append({"audio": name} if audio else {"text": turn["text"]})
            given = {name: item.content[name] for name in GIVEN_TO_TEAMS if item.content.get(name)}
            record = {"id": item.key, "language": item.language, "task": item.task, "turns": turns, **given}
            lines.append(json.dumps(record, ensure_ascii=False))
        yield InputFile("items.jsonl", "\n".join(lines).encode())
        for name, sha256 in files.items():
            yield InputFile(name, sha256=sha256)
