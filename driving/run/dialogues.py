"""The scripts of the layouts in which a system takes turns."""

import asyncio
import re
from abc import abstractmethod
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from typing import Any

from challenge.common import limits
from challenge.common.problems import InputError
from challenge.common.text import digest_of, storable_text
from challenge.protocol import Protocol
from challenge.readers.content import AudioRef
from challenge.readers.dialogues.records import task_options
from challenge.readers.drive_record import Event, Take
from challenge.readers.folders.reader import FoldersReader
from challenge.readers.intake import ItemData
from challenge.readers.questions.records import options_of
from driving.interfaces.speech import Speech
from driving.interfaces.system import add_usage
from driving.interfaces.turns import Dialogue, Exchange, Reply, Turn, TurnSystem
from driving.run.notes import Notes
from driving.run.scripts import Part, Performance, Script, no_audio_error

Cue = tuple[AudioRef | None, str]  # a turn's audio, and its prompt
NamedTurn = tuple[str, Turn]  # the name under which the reply is noted, and the turn
Files = dict[str, bytes]
Lines = dict[str, list[dict[str, Any]]]


class TurnScript(Script):
    duplex = False

    def parts(self, items: Sequence[ItemData]) -> Iterator[Part]:
        for item in items:
            cues = self.cues(item)
            yield DialoguePart([item.id], "", sum(audio["seconds"] for audio, _ in cues if audio), self, item, cues)

    def cues(self, item: ItemData) -> list[Cue]:
        """Every turn is played, as it would be by a team that does not know which one is scored."""
        roles = [f"turn{position}" for position in range(len(item.content["turns"]))]
        if not roles or not all(role in item.audio for role in roles):
            raise no_audio_error(item)
        return [(item.audio[role], "") for role in roles]

    @abstractmethod
    def write(self, item: ItemData, replies: Sequence[Reply]) -> tuple[Files, Lines]: ...


@dataclass
class DialoguePart(Part):
    script: TurnScript
    item: ItemData
    cues: list[Cue]

    async def perform(self, system: TurnSystem, notes: Notes) -> Performance:
        replies = await self._converse(system, notes)
        files, lines = await asyncio.to_thread(self.script.write, self.item, replies)
        return Performance(take_of(self, replies), files, lines)

    async def _converse(self, system: TurnSystem, notes: Notes) -> list[Reply]:
        turns = await asyncio.to_thread(lambda: [self._turn(*cue) for cue in self.cues])

        async def next_turn(replies: Sequence[Reply]) -> NamedTurn | None:
            return (str(len(replies)), turns[len(replies)]) if len(replies) < len(turns) else None

        return await converse(system, notes, next_turn)

    def _turn(self, audio: AudioRef | None, prompt: str) -> Turn:
        return Turn(Speech.from_file(self.script.inputs.read_audio(audio["sha256"])) if audio else None, prompt)


class ReadingPart(DialoguePart):
    async def _converse(self, system: TurnSystem, notes: Notes) -> list[Reply]:
        return [within_limits(await system.read_aloud(self.item.content["script"]))]


async def converse(
    system: TurnSystem, notes: Notes, next_turn: Callable[[Sequence[Reply]], Awaitable[NamedTurn | None]]
) -> list[Reply]:
    """Holds a dialogue until `next_turn` gives None. It goes on from the replies that earlier tries have paid for."""
    history: list[Exchange] = []
    dialogue: Dialogue | None = None
    async with AsyncExitStack() as stack:
        while named := await next_turn(replies := [reply for _, reply in history]):
            name, turn = named
            reply = await notes.recall(name) if system.resumes and not dialogue else None
            if reply is None:
                dialogue = dialogue or await stack.enter_async_context(system.dialogue(tuple(history)))
                await notes.pace()
                reply = within_limits(await dialogue.reply(turn))
                if system.resumes:
                    await notes.keep(name, reply)
            history.append((turn, reply))
    return replies


def within_limits(reply: Reply) -> Reply:
    """One reply that runs on without end is cut, or the whole package would be rejected for it."""
    text, speech = storable_text(reply.text), reply.speech
    if len(text) <= limits.REPLY_CHARACTERS and not (speech and speech.seconds > limits.AUDIO_SECONDS):
        return replace(reply, text=text)
    speech = speech and Speech(speech.samples[: limits.AUDIO_SECONDS * speech.rate], speech.rate)
    events = [*reply.events, Event(at=0, kind="cut_off")]
    return replace(reply, text=text[: limits.REPLY_CHARACTERS], speech=speech, events=events)


def take_of(part: Part, replies: Sequence[Reply]) -> Take:
    return part.take(
        events=[each.model_copy(update={"turn": turn}) for turn, reply in enumerate(replies) for each in reply.events],
        worst_lateness=max((each.worst_lateness for each in replies if each.worst_lateness is not None), default=None),
        session=replies[0].session if replies else {},
        usage=add_usage(*(reply.usage for reply in replies)),
    )


def file_stem(key: str) -> str:
    """An id as a file's name. Audio is found by that name alone, in any letter case."""
    plain = re.sub(r"[^a-z0-9_-]+", "_", key.lower())[:80]
    return plain if plain == key else f"{plain}-{digest_of(key)[:8]}"


def write_replies(folder: str, key: str, replies: Sequence[Reply]) -> tuple[Files, list[dict[str, Any]]]:
    """The audio of a dialogue's replies, and its turns as a JSON Lines file beside `folder` lists them."""
    files, turns = {}, []
    for number, reply in enumerate(replies, 1):
        turns.append({"response_text": reply.text})
        if reply.speech:
            path = f"{folder}/{file_stem(key)}_{number}_response.wav"
            files[path], turns[-1]["response_audio"] = reply.speech.wav(), path
    return files, turns


class DialoguesScript(TurnScript):
    def write(self, item: ItemData, replies: Sequence[Reply]) -> tuple[Files, Lines]:
        folder = f"{item.language}/{task_options(self.protocol.task(item.task)).file}"
        files, answers = write_replies(folder, item.key, replies)
        ids = [str(turn["id"]) for turn in item.content["turns"]]
        turns = [
            {"turn_id": int(each) if each.isascii() and each.isdecimal() else each, **answer}
            for each, answer in zip(ids, answers, strict=True)
        ]
        return files, {f"{folder}.jsonl": [{"dialogue_id": item.key, "turns": turns}]}


class QuestionsScript(TurnScript):
    @classmethod
    def needs_prompts(cls, protocol: Protocol, task: str) -> bool:
        options = options_of(protocol, task)
        return options.form == "choice" and not options.replies_of

    def cues(self, item: ItemData) -> list[Cue]:
        """A question and its options are given in writing with the last turn. So is a last turn that is only text."""
        if options_of(self.protocol, item.task).form != "choice":
            return super().cues(item)
        turns, question = item.content["turns"], item.content["question"]
        choices = [f"{letter}. {text}" for letter, text in item.content["options"].items()]
        if len(turns) > 1 and not question and f"turn{len(turns) - 1}" not in item.audio:
            spoken = replace(item, content={**item.content, "turns": turns[:-1]})
            return [*super().cues(spoken), (None, "\n".join([turns[-1]["text"], *choices]))]
        *earlier, (audio, _) = super().cues(item) if turns else [(None, "")]
        return [*earlier, (audio, "\n".join(filter(None, [question, *choices])))]

    def write(self, item: ItemData, replies: Sequence[Reply]) -> tuple[Files, Lines]:
        folder = f"{item.language}/{item.task}"
        files, turns = write_replies(folder, item.key, replies)
        return files, {
            f"{folder}.jsonl": [{"id": item.key, "language": item.language, "task": item.task, "turns": turns}]
        }


class FoldersScript(TurnScript):
    @classmethod
    def needs_prompts(cls, protocol: Protocol, task: str) -> bool:
        return FoldersReader(protocol).options.testset_holds == "script"

    def parts(self, items: Sequence[ItemData]) -> Iterator[Part]:
        for item in items:
            if "script" not in item.content:
                yield from super().parts([item])
            elif item.content["script"]:
                yield ReadingPart([item.id], "", 0, self, item, [])
            else:
                raise InputError("This item has no text for a system to read.", file="/".join(item.id))

    def write(self, item: ItemData, replies: Sequence[Reply]) -> tuple[Files, Lines]:
        [reply], stem = replies, "/".join(item.id)
        audio = {f"{stem}.wav": reply.speech.wav()} if reply.speech else {}
        return {f"{stem}.txt": reply.text.encode(), **audio}, {}
