"""Talking to a system in turns: it hears all of a user's turn, and then replies."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any, ClassVar

from challenge.readers.drive_record import Event
from driving.interfaces.speech import Speech
from driving.interfaces.system import System, Usage


@dataclass(frozen=True)
class Turn:
    """What a system gets. It is never told the words of the speech, nor a label."""

    speech: Speech | None
    prompt: str = ""  # what the benchmark gives in writing, such as a question's options; only if `takes_prompts`


@dataclass(frozen=True)
class Reply:
    text: str  # the system's own words for what it said
    speech: Speech | None = None
    heard: str = ""  # the system's own transcript of the user's turn, where its history needs one
    usage: Usage = field(default_factory=dict)  # of this turn alone
    events: Sequence[Event] = ()  # timed from the start of the turn
    session: dict[str, Any] = field(default_factory=dict)  # the settings that the server reported
    worst_lateness: float | None = None  # where the turn was played on the driver's clock


Exchange = tuple[Turn, Reply]


class Dialogue(ABC):
    """One dialogue. Its history is the user's turns and the system's own replies."""

    @abstractmethod
    async def reply(self, turn: Turn) -> Reply: ...


class TurnSystem(System, ABC):
    # Whether a dialogue can go on from a stored history. If not, one that was broken off begins again.
    resumes: ClassVar[bool] = False
    takes_prompts: ClassVar[bool] = False

    @abstractmethod
    def dialogue(self, history: Sequence[Exchange] = ()) -> AbstractAsyncContextManager[Dialogue]:
        """`history` is empty unless the system `resumes`."""

    async def read_aloud(self, text: str) -> Reply:
        """For a listening test in which all systems speak the same words. The system must take prompts."""
        async with self.dialogue() as dialogue:
            return await dialogue.reply(Turn(None, f"Read this aloud, word for word, and say nothing else:\n\n{text}"))


class StatelessSystem(TurnSystem):
    """A system that keeps no dialogue, and is given the whole history with each turn."""

    resumes = takes_prompts = True

    @abstractmethod
    async def answer(self, turn: Turn, history: Sequence[Exchange]) -> Reply: ...

    def dialogue(self, history: Sequence[Exchange] = ()) -> AbstractAsyncContextManager[Dialogue]:
        return nullcontext(_KeptDialogue(self, list(history)))


@dataclass
class _KeptDialogue(Dialogue):
    system: StatelessSystem
    history: list[Exchange]

    async def reply(self, turn: Turn) -> Reply:
        reply = await self.system.answer(turn, tuple(self.history))
        self.history.append((turn, reply))
        return reply
