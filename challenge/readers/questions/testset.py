"""Turns a test set's records into items.

A task's `form` is "choice", "reply" (one reply is scored) or "dialogue" (the system holds a whole one).
"""

import re
import unicodedata
from collections.abc import Iterator
from string import ascii_uppercase

from challenge.common.problems import Message
from challenge.common.tables.headers import normalise
from challenge.protocol import Protocol
from challenge.readers.audio_index import AudioIndex
from challenge.readers.content import ItemContent
from challenge.readers.intake import Intake, ItemData, ItemId
from challenge.readers.questions.records import (
    Line,
    options_of,
    read_audio,
    read_lines,
    reply_tasks,
    tasks_with_records,
)
from challenge.readers.turns import scored_turn

CONDITIONS = {
    **dict.fromkeys(["agree", "agreeing", "consistent", "congruent", "一致"], "agree"),
    **dict.fromkeys(["conflict", "conflicting", "inconsistent", "incongruent", "冲突"], "conflict"),
}


def read_items(protocol: Protocol, intake: Intake) -> Iterator[ItemData]:
    audio_files = AudioIndex(intake.package, protocol.languages)
    seen: set[ItemId] = set()
    for line in intake.track(list(read_lines(protocol, intake))):
        item = _start_item(protocol, line, audio_files)
        if item is None:
            continue
        if item.id in seen:
            line.error("The id %(id)s appears twice.", id=item.key)
        seen.add(item.id)
        options = options_of(protocol, item.task)
        if options.form == "choice":
            _add_choices(item, line, needs_condition=options.conditions)
        elif options.form == "reply":
            _choose_scored_turn(item, line)
        else:
            item.content["profile"] = line.record.profile
            yield from _reply_items(protocol, item)
        yield item


def reply_key(dialogue: str, number: int) -> str:
    return f"{dialogue}/{number:02}"


def _start_item(protocol: Protocol, line: Line, audio_files: AudioIndex) -> ItemData | None:
    if line.language is None:
        line.error("The language must be given, as one of: %(known)s.", known=", ".join(protocol.languages))
    if line.task is None:
        line.error("The task must be given, as one of: %(known)s.", known=", ".join(tasks_with_records(protocol)))
    if line.language is None or line.task is None:
        return None
    turns = [turn for turn in line.record.turns if turn.text or turn.emotion or turn.audio]
    content: ItemContent = {
        "turns": [{"id": number, "text": turn.text, "emotion": turn.emotion} for number, turn in enumerate(turns, 1)],
        "scored_turn": max(0, len(turns) - 1),
    }
    item = ItemData(line.language, line.task, line.record.id, content)
    if line.record.subset:
        item.tags["subset"] = line.record.subset
    for index, turn in enumerate(turns):
        if turn.audio and (audio := read_audio(audio_files, line, turn.audio)):
            item.audio[f"turn{index}"] = audio.ref
    return item


def set_scored_turn(item: ItemData) -> None:
    scored = scored_turn([turn["emotion"] for turn in item.content["turns"]], "second-emotional")
    item.content["scored_turn"] = max(0, len(item.content["turns"]) - 1) if scored is None else scored
    item.left_out = Message("It has no second turn that is not neutral.") if scored is None else None


def _choose_scored_turn(item: ItemData, line: Line) -> None:
    set_scored_turn(item)
    if item.left_out:
        line.warning("The dialogue %(id)s has no second turn that is not neutral, and is left out.", id=item.key)


def _reply_items(protocol: Protocol, dialogue: ItemData) -> Iterator[ItemData]:
    """How long a dialogue runs depends on the system, so there is an item for every turn that may take place."""
    for task in reply_tasks(protocol, dialogue.task):
        for number in range(1, options_of(protocol, dialogue.task).most_turns + 1):
            tags = {**dialogue.tags, "dialogue": dialogue.key, "round": number}
            content: ItemContent = {"turns": [], "scored_turn": number - 1, "profile": dialogue.content["profile"]}
            yield ItemData(dialogue.language, task, reply_key(dialogue.key, number), content, tags=tags)


def _add_choices(item: ItemData, line: Line, *, needs_condition: bool) -> None:
    record = line.record
    options = _lettered(record.options)
    usable = [letter for letter, text in options.items() if text and letter in set(ascii_uppercase)]
    if len(usable) < 2 or len(usable) != len(record.options):
        line.error("The options must be a list of 2 to 26 texts, or an object with a letter for each.")
        return
    answer = _letter_of(record.answer, options, line)
    item.content.update({"question": record.question, "options": options, "answer": answer})
    condition = CONDITIONS.get(normalise(record.condition))
    if record.words_answer:
        item.content["words_answer"] = _letter_of(record.words_answer, options, line)
        implied = "agree" if item.content["words_answer"] == answer else "conflict"
        if condition not in (None, implied):
            line.error("The condition contradicts words_answer, the option that the words alone suggest.")
        condition = implied
    if condition:
        item.tags["condition"] = condition
    elif needs_condition:
        line.error("Give the condition as agree or conflict, or give words_answer.")


def _lettered(options: dict[str, str] | list[str]) -> dict[str, str]:
    if isinstance(options, dict):
        return {normalise(letter).upper(): text for letter, text in options.items()}
    return {
        letter: re.sub(rf"^\(?{letter}[.):、]\s*", "", unicodedata.normalize("NFKC", text))
        for letter, text in zip(ascii_uppercase, options, strict=False)
    }


def _letter_of(written: str, options: dict[str, str], line: Line) -> str | None:
    """A number is not taken for a position, since some files count from 0 and some from 1."""
    plain = normalise(written)
    for letter, text in options.items():
        if plain and plain in (letter.lower(), normalise(text), normalise(letter + text)):
            return letter
    line.error("The answer “%(answer)s” is neither an option's letter nor its text.", answer=written[:100])
    return None
