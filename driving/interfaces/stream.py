"""Talking to a system in full duplex: audio goes in all the time, and sound and signals come out when it likes."""

from abc import ABC, abstractmethod
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Any

from driving.interfaces.system import System, Usage


@dataclass(frozen=True)
class Sound:
    pcm: bytes
    reply: str = ""  # the server's name for the reply that it belongs to


@dataclass(frozen=True)
class Words:
    text: str


@dataclass(frozen=True)
class Stop:
    """The server's signal to drop what has not been played yet."""


@dataclass(frozen=True)
class Notice:
    """Anything else that is worth recording."""

    kind: str
    text: str = ""


Signal = Sound | Words | Stop | Notice


def usage_since(before: Usage, now: Usage) -> Usage:
    return {name: amount - before.get(name, 0) for name, amount in now.items()}


class Stream(ABC):
    """Audio is mono PCM of 16 bits. No method may block, as all sessions share one event loop."""

    rate_out: int
    continuous: bool = False  # whether it sends its silence as audio too
    step: float = 0.02  # seconds of audio in each `send`
    session: dict[str, Any]  # the settings that the server reported
    usage: Usage

    @abstractmethod
    async def send(self, pcm: bytes) -> None: ...

    @abstractmethod
    async def receive(self) -> Signal:
        """Raises Unavailable if the connection is lost."""

    async def stopped(self, reply: str, played_seconds: float) -> None:  # noqa: B027
        """Tells the server how much of a reply was heard before a Stop."""

    async def confirm(self) -> None:  # noqa: B027
        """Raises Unavailable unless the server has got all that was sent. `receive` is awaited meanwhile."""

    async def finish(self) -> None:  # noqa: B027
        """Ends the input in good order, and collects the usage."""


class StreamSystem(System, ABC):
    rate_in: int  # known beforehand, so that no time on the clock is spent on resampling

    @abstractmethod
    def connect(self) -> AbstractAsyncContextManager[Stream]:
        """A new session, entered once the server is ready."""
