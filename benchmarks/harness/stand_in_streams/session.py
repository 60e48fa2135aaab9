"""When a stand-in speaks. It counts time by the audio that it gets, so a driver that sends late hears it late."""

import json
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from websockets.asyncio.server import ServerConnection

Json = dict[str, Any]

RATE = 24_000
BYTES_A_SECOND = 2 * RATE
FRAME_SECONDS = 0.02
LOUD = 300  # of 32,768, as a root mean square
WORDS = ("A simulated ", "reply.")


def tone(seconds: float, rate: int = RATE) -> bytes:
    return (8000 * np.cos(np.arange(round(seconds * rate)) * (2 * np.pi * 400 / rate))).astype("<i2").tobytes()


@dataclass(frozen=True)
class Script:
    delay: float = 0.48  # from the end of the user's speech to the reply
    stop_delay: float = 0.24  # from the start of the user's speech until it gives way
    reply: bytes = field(default_factory=lambda: tone(2), repr=False)  # PCM of 24 kHz
    piece_seconds: float = 0.1  # of each message in a burst
    late_pieces: int = 0  # that Realtime still sends of a reply after it has said to stop
    fault_at: float = 0.1  # seconds of audio that it takes before a fault
    dialect: str = "ga"  # of Realtime: "beta", or "dashscope", which takes 16 kHz and has no truncate

    def pieces(self) -> list[bytes]:
        size = round(self.piece_seconds * RATE) * 2
        return [self.reply[start : start + size] for start in range(0, len(self.reply), size)]


class Session(ABC):
    rate_in = RATE

    def __init__(self, socket: ServerConnection, script: Script, fault: str | None, *, keeps_log: bool) -> None:
        self.socket, self.script, self.fault, self.keeps_log = socket, script, fault, keeps_log
        self.sent: list[Json] = []
        self.received: list[Json] = []
        self.seconds_heard = 0.0
        self.detects = True  # False once the client says that it will mark the turns
        self._unheard = b""
        self._frame = self._last_loud = 0
        self._speech_start: int | None = None

    async def run(self) -> None:
        if self.fault == "never-ready":
            return await self.socket.wait_closed()
        await self.greet()
        async for message in self.socket:
            await self.take(message)
            if self.fault and self.seconds_heard >= self.script.fault_at:
                await self._go_wrong(self.fault)
        return None

    async def greet(self) -> None:  # noqa: B027
        """For a kind whose server speaks first."""

    @abstractmethod
    async def take(self, message: Any) -> None: ...

    @abstractmethod
    async def answer(self) -> None: ...

    @abstractmethod
    async def give_way(self) -> None: ...

    @abstractmethod
    async def report(self, code: str, words: str) -> None:
        """An error, in the kind's own form."""

    async def send(self, event: Json, *, binary: bool = False) -> None:
        self.sent += [event] * self.keeps_log
        await self.socket.send(json.dumps(event), text=not binary)

    def read(self, message: str | bytes) -> Json:
        event: Json = json.loads(message)
        self.received += [event] * self.keeps_log
        return event

    async def hear(self, pcm: bytes) -> None:
        self.seconds_heard += len(pcm) / 2 / self.rate_in
        size = round(FRAME_SECONDS * self.rate_in) * 2
        self._unheard += pcm * self.detects
        while len(self._unheard) >= size:
            frame, self._unheard = np.frombuffer(self._unheard[:size], "<i2").astype(float), self._unheard[size:]
            self._frame += 1
            if frame @ frame > LOUD**2 * len(frame):
                self._last_loud = self._frame
                self._speech_start = self._frame - 1 if self._speech_start is None else self._speech_start
            if self._speech_start is None:
                continue
            if self._frame == self._speech_start + _frames(self.script.stop_delay):
                await self.give_way()
            if self._frame == self._last_loud + _frames(self.script.delay):
                self._speech_start = None
                await self.answer()

    async def _go_wrong(self, fault: str) -> None:
        self.fault = None
        match fault:
            case "drop":
                self.socket.transport.abort()
            case "close":
                await self.socket.close()
            case "rubbish":
                await self.socket.send(b"\x01<html>Please sign in to the network</html>")
            case "error":
                await self.report("server_error", "The stand-in was told to fail.")
            case "rate-limit":
                await self.report("rate_limit_exceeded", "Rate limit reached.")
            case "stall":  # it reads nothing more, and so answers no ping
                self.socket.transport.pause_reading()
                await self.socket.wait_closed()
            case "hang":  # the socket lives on, but the model is gone
                async for _ in self.socket:
                    pass


class ContinuousSession(Session):
    """Speaks as much as it hears, silence included."""

    _unspoken = memoryview(b"")

    @abstractmethod
    async def say(self, text: str) -> None: ...

    async def answer(self) -> None:
        self._unspoken = memoryview(self.script.reply)
        for text in WORDS:
            await self.say(text)

    async def give_way(self) -> None:
        self._unspoken = memoryview(b"")

    async def step(self, pcm: bytes) -> bytes:
        await self.hear(pcm)
        spoken, self._unspoken = self._unspoken[: len(pcm)], self._unspoken[len(pcm) :]
        return bytes(spoken).ljust(len(pcm), b"\0")


def _frames(seconds: float) -> int:
    return max(1, round(seconds / FRAME_SECONDS))
