"""The reader of MTR-DuplexBench's test set and outputs."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from pydantic import Field

from challenge.protocol import Settings
from challenge.readers.intake import InputFile, Intake, ItemData, Reader, ResponseData
from challenge.readers.mtr.outputs import OutputReading
from challenge.readers.mtr.testset import RoundOptions, TestsetReading

Side = Literal["left", "right"]


class MtrReader(Reader):
    class Options(Settings):
        released_scorers: bool = False
        stop_allowance: float = Field(2.0, ge=0)
        model_channel: Side = "right"
        quality_model_channel: Side = "right"

    options: Options
    TaskOptions = RoundOptions
    task_options_read = ("encoding", "feature_set", "dialogues", "recordings")

    def read_testset(self, intake: Intake) -> list[ItemData]:
        """Each item carries the settings that it is scored under."""
        options = self.options
        items = list(TestsetReading(self.protocol, intake).items())
        for item_id, count in Counter(item.id for item in items).items():
            if count > 1:
                intake.report.error("This round is listed twice.", file=f"{item_id.task}/{item_id.key}")
        for item in items:
            side = options.quality_model_channel if "turn" in item.content else options.model_channel
            item.content["model_channel"] = 0 if side == "left" else 1
            item.content["rules"] = {"released": options.released_scorers, "stop_allowance": options.stop_allowance}
        return items

    def read_submission(self, intake: Intake, items: Sequence[ItemData]) -> Iterator[ResponseData]:
        return OutputReading(self.protocol, intake, items).responses()

    def team_inputs(self, items: Sequence[ItemData]) -> Iterator[InputFile]:
        lines, hashes = [], {}
        for item in items:
            audio = {role: f"audio/{ref['sha256'][:16]}" for role, ref in item.audio.items()}
            hashes.update({audio[role]: ref["sha256"] for role, ref in item.audio.items()})
            scenario = {"scenario": item.content.get("label"), "user_turns": item.content.get("turns_at")}
            lines.append(json.dumps({"task": item.task, **item.tags, **scenario, "audio": audio}))
        yield InputFile("rounds.jsonl", "\n".join(lines).encode())
        for name, sha256 in hashes.items():
            yield InputFile(name, sha256=sha256)
