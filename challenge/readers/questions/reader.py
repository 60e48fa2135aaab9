"""The reader of questions and dialogues in JSON Lines."""

import json
from collections.abc import Iterator, Sequence

from challenge.readers.intake import InputFile, Intake, ItemData, Reader, ResponseData
from challenge.readers.questions.records import QuestionOptions, options_of
from challenge.readers.questions.submission import SubmissionReading
from challenge.readers.questions.testset import read_items, set_scored_turn
from challenge.readers.turns import with_each_turn_scored

GIVEN_TO_TEAMS = ("question", "options", "profile")


class QuestionsReader(Reader):
    TaskOptions = QuestionOptions
    task_options_read = tuple(QuestionOptions.model_fields)

    def read_testset(self, intake: Intake) -> Iterator[ItemData]:
        return read_items(self.protocol, intake)

    def read_submission(self, intake: Intake, items: Sequence[ItemData]) -> Iterator[ResponseData]:
        return SubmissionReading(self.protocol, intake, items).responses()

    def without_labels(self, items: Sequence[ItemData]) -> list[ItemData]:
        hidden = {task.key for task in self.protocol.tasks if QuestionOptions.of(task.options).form == "reply"}
        return [each for item in items for each in (with_each_turn_scored(item) if item.task in hidden else [item])]

    def follow_correction(self, item: ItemData, before: ItemData) -> None:
        options = options_of(self.protocol, item.task)
        if options.form == "reply" and not options.replies_of:
            set_scored_turn(item)
        if by_words := item.content.get("words_answer"):
            item.tags["condition"] = "agree" if by_words == item.content["answer"] else "conflict"

    def parent_task(self, task: str) -> str | None:
        return options_of(self.protocol, task).replies_of or None

    def team_inputs(self, items: Sequence[ItemData]) -> Iterator[InputFile]:
        """A turn's text is given only where it has no audio; its emotion and the answer never are."""
        lines, files = [], {}
        for item in items:
            if options_of(self.protocol, item.task).replies_of:
                continue
            turns = []
            for index, turn in enumerate(item.content["turns"]):
                if audio := item.audio.get(f"turn{index}"):
                    name = f"audio/{audio['sha256'][:16]}.wav"
                    files[name] = audio["sha256"]
                turns.append({"audio": name} if audio else {"text": turn["text"]})
            given = {name: value for name in GIVEN_TO_TEAMS if (value := item.content.get(name))}
            record = {"id": item.key, "language": item.language, "task": item.task, "turns": turns, **given}
            lines.append(json.dumps(record, ensure_ascii=False))
        yield InputFile("items.jsonl", "\n".join(lines).encode())
        for name, sha256 in files.items():
            yield InputFile(name, sha256=sha256)
