"""Interactive dialogues: the user's next line follows from what the system has said, so a model plays the user."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from challenge.common.problems import InputError
from challenge.common.text import digest_of
from challenge.protocol import Protocol
from challenge.readers.drive_record import Event
from challenge.readers.intake import ItemData, ItemId
from challenge.readers.questions.records import options_of, reply_tasks
from challenge.readers.questions.testset import reply_key
from driving.interfaces.speech import Speech
from driving.interfaces.system import add_usage
from driving.interfaces.turns import Reply, Turn, TurnSystem
from driving.run.dialogues import Files, Lines, NamedTurn, QuestionsScript, converse, file_stem, take_of, write_replies
from driving.run.notes import Notes
from driving.run.plan import DriveOptions, Inputs
from driving.run.scripts import Part, Performance
from driving.run.simulated_user import Scene, SimulatedUser, UserLine, UserServers

USUAL_LINE_SECONDS = 8  # only to say beforehand how much audio may be sent
TURN_LIMIT = "turn_limit"


def has_interactive_dialogues(protocol: Protocol) -> bool:
    return protocol.reader == "questions" and any(_is_interactive(protocol, task.key) for task in protocol.tasks)


def _is_interactive(protocol: Protocol, task: str) -> bool:
    return options_of(protocol, task).form == "dialogue"


class InteractiveScript(QuestionsScript):
    """Questions and fixed dialogues are played as they stand. The others are held with the simulated user."""

    def __init__(self, inputs: Inputs, options: DriveOptions) -> None:
        super().__init__(inputs, options)
        self.servers = UserServers(options.simulated_user) if options.simulated_user else None

    def select(self, items: Sequence[ItemData], tasks: Sequence[str]) -> list[ItemData]:
        """A dialogue and its replies are two tasks, which one session answers."""
        held = {self._session_task(task) for task in tasks}
        return [item for item in items if self._session_task(item.task) in held]

    def parts(self, items: Sequence[ItemData]) -> Iterator[Part]:
        for item in items:
            if _is_interactive(self.protocol, item.task):
                yield self._interactive_part(item)
            elif self._session_task(item.task) == item.task:
                yield from super().parts([item])

    async def close(self) -> None:
        if self.servers:
            await self.servers.cascade.close()

    def _session_task(self, task: str) -> str:
        return options_of(self.protocol, task).replies_of or task

    def _interactive_part(self, item: ItemData) -> Part:
        if not self.servers:
            raise InputError(
                "The task “%(task)s” needs a simulated user. Give one with --user-url and --user-model, "
                "or leave the task out with --task.",
                task=item.task,
            )
        if not (item.content["profile"] or any(turn["text"] for turn in item.content["turns"][:1])):
            raise InputError("This dialogue needs a profile of its user, or an opening line.", file="/".join(item.id))
        if "turn0" in item.audio and not item.content["turns"][0]["text"]:
            raise InputError("The simulated user needs the words of the opening line.", file="/".join(item.id))
        self.simulated_user = self.servers.description
        most = options_of(self.protocol, item.task).most_turns
        replies = [
            ItemId(item.language, task, reply_key(item.key, number))
            for task in reply_tasks(self.protocol, item.task)
            for number in range(1, most + 1)
        ]
        return InteractivePart(
            [item.id, *replies], "", most * USUAL_LINE_SECONDS, self.inputs, self.servers, item, most
        )


@dataclass
class _Talk:
    """One try at a dialogue."""

    user: SimulatedUser
    lines: list[UserLine] = field(default_factory=list)
    ending: str = TURN_LIMIT


@dataclass
class InteractivePart(Part):
    inputs: Inputs
    servers: UserServers
    item: ItemData
    most_turns: int

    async def perform(self, system: TurnSystem, notes: Notes) -> Performance:
        talk = _Talk(SimulatedUser(self.servers, notes))
        replies = await converse(system, notes, partial(self._next_turn, talk))
        take = take_of(self, replies)
        ended = Event(at=0, kind="ended", text=talk.ending, turn=len(replies) - 1)
        facts = {"events": [*take.events, ended], "usage": add_usage(take.usage, talk.user.usage)}
        return Performance(take.model_copy(update=facts), *await asyncio.to_thread(self._write, talk, replies))

    async def _next_turn(self, talk: _Talk, replies: Sequence[Reply]) -> NamedTurn | None:
        """Adds the user's next line to the talk, unless that is over."""
        if len(replies) == self.most_turns:
            return None
        exchanges = [(line.text, reply.text) for line, reply in zip(talk.lines, replies, strict=True)]
        scene = Scene(self.item.language, self.item.content["profile"], exchanges)
        if replies and (ending := await talk.user.ending(scene)):
            talk.ending = ending
            return None
        opening = None if replies else await self._given_opening(talk.user)
        talk.lines.append(line := opening or await talk.user.next_line(scene))
        # A kept reply serves only the very lines that it answered.
        return f"reply-{digest_of([exchanges, line.text])[:20]}", Turn(line.speech)

    async def _given_opening(self, user: SimulatedUser) -> UserLine | None:
        """Where the test set has an opening line, every system starts from the same one."""
        if not (turns := self.item.content["turns"]) or not turns[0]["text"]:
            return None
        if not (audio := self.item.audio.get("turn0")):
            return await user.speak(turns[0]["text"], turns[0]["emotion"])
        speech = await asyncio.to_thread(lambda: Speech.from_file(self.inputs.read_audio(audio["sha256"])))
        return UserLine(turns[0]["text"], turns[0]["emotion"], speech)

    def _write(self, talk: _Talk, replies: Sequence[Reply]) -> tuple[Files, Lines]:
        language, task, key = self.item.id
        files, turns = write_replies(f"{language}/{task}", key, replies)
        for number, (line, turn) in enumerate(zip(talk.lines, turns, strict=True), 1):
            path = f"{language}/{task}/{file_stem(key)}_{number}_user.wav"
            files[path] = line.speech.wav()
            turn |= {"text": line.text, "emotion": line.emotion, "audio": path}
        return files, {f"{language}/{task}.jsonl": [{"id": key, "language": language, "task": task, "turns": turns}]}
