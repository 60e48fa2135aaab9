"""The user's side of the dialogues."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import cast

from challenge.common.problems import Message
from challenge.protocol import Protocol
from challenge.readers.audio_index import AudioIndex, base_name
from challenge.readers.content import UserTurn
from challenge.readers.datasheet import intended_gaps
from challenge.readers.dialogues.records import Record, field_of, read_records, task_options
from challenge.readers.intake import InputFile, Intake, ItemData, ItemId
from challenge.readers.turns import scored_turn


def read_items(protocol: Protocol, intake: Intake) -> Iterator[ItemData]:
    records = list(read_records(protocol, intake).values())
    items = [item_of(protocol, record) for record in records]
    for record, item in zip(records, items, strict=True):
        _check_labels(record, item, intake)
    _report_gaps(protocol, items, intake)
    index = AudioIndex(intake.package, protocol.languages)
    for record, item in intake.track(list(zip(records, items, strict=True))):
        add_user_audio(record, item, index, intake)
        yield item


def item_of(protocol: Protocol, record: Record) -> ItemData:
    turns: list[UserTurn] = [
        {
            "id": turn_id,
            "text": field_of(turn, "text", "input_text"),
            "emotion": field_of(turn, "emotion", "input_emotion"),
        }
        for turn_id, turn in record.turns.items()
    ]
    return scored_item(protocol, record.id, turns)


def scored_item(protocol: Protocol, item_id: ItemId, turns: list[UserTurn]) -> ItemData:
    rule = task_options(protocol.task(item_id.task)).scored_turn
    scored = scored_turn([turn["emotion"] for turn in turns], rule)
    left_out = Message("It has too few turns that are not neutral.") if scored is None else None
    return ItemData(*item_id, content={"turns": turns, "scored_turn": cast(int, scored)}, left_out=left_out)


def _check_labels(record: Record, item: ItemData, intake: Intake) -> None:
    if not record.turns:
        intake.report.error("Dialogue %(id)s has no turns.", id=item.key, **record.place)
    elif item.left_out:
        intake.report.warning(
            "Dialogue %(id)s is left out for every team. %(reason)s", id=item.key, reason=item.left_out, **record.place
        )
    for turn in item.content["turns"]:
        if not turn["text"]:
            intake.report.error("Turn %(turn)s of %(id)s has no text.", id=item.key, turn=turn["id"], **record.place)
        if not turn["emotion"]:
            intake.report.error("Turn %(turn)s of %(id)s has no emotion.", id=item.key, turn=turn["id"], **record.place)


def _report_gaps(protocol: Protocol, items: Sequence[ItemData], intake: Intake) -> None:
    accounted = {(item.language, item.task) for item in items} | intended_gaps(intake.package)
    for language in protocol.languages:
        for task in protocol.tasks:
            if (language, task.key) not in accounted:
                name = f"{language}/{task_options(task).file}.jsonl"
                intake.report.warning("The test set has no dialogue here, so no final can be given.", file=name)


def add_user_audio(record: Record, item: ItemData, index: AudioIndex, intake: Intake) -> None:
    for position, (turn_id, turn) in enumerate(record.turns.items()):
        usual = f"{item.key}_{turn_id}.wav"
        name = field_of(turn, "split_audio_file", "input_audio") or usual
        member = index.find(name, record.member) or index.find(usual, record.member)
        if member is None:
            intake.report.warning(
                "The user's audio %(name)s is not in the package.", name=base_name(name), **record.place
            )
        elif audio := intake.audio(member):
            item.audio[f"turn{position}"] = audio.ref
            item.content["turns"][position]["suffix"] = intake.audio_suffix(audio.sha256)


def input_files(protocol: Protocol, root: str, items: Sequence[ItemData]) -> Iterator[InputFile]:
    """The test set's layout, with neither texts nor emotions. Audio is renamed, as a name could hold a label."""
    lines = defaultdict(list)
    for item in items:
        folder = task_options(protocol.task(item.task)).file
        turns = []
        for position, turn in enumerate(item.content["turns"]):
            entry = {"turn_id": int(turn["id"]) if str(turn["id"]).isdecimal() else turn["id"]}
            if audio := item.audio.get(f"turn{position}"):
                name = f"{item.key}_{turn['id']}{turn['suffix']}".replace("/", "_").replace("\\", "_")
                entry["input_audio"] = f"{folder}/{name}"
                yield InputFile(f"{root}/{item.language}/{folder}/{name}", sha256=audio["sha256"])
            turns.append(entry)
        line = json.dumps({"dialogue_id": item.key, "turns": turns}, ensure_ascii=False)
        lines[f"{root}/{item.language}/{folder}.jsonl"].append(line + "\n")
    for name, content in lines.items():
        yield InputFile(name, "".join(content).encode())
