"""A user's own Python object as a system. Its methods may be plain or async; plain ones run in a thread."""

import asyncio
import inspect
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Any

import numpy as np

from challenge.audio.decoding import LOUDEST_FLOAT
from challenge.common.problems import InputError
from driving.interfaces.settings import SystemSettings
from driving.interfaces.speech import FULL_SCALE, Speech
from driving.interfaces.stream import Sound, Stop, Stream, StreamSystem
from driving.interfaces.system import System
from driving.interfaces.turns import Exchange, Reply, StatelessSystem, Turn

KIND = "python"  # not in the table of kinds, since no settings can name an object


def wrap_object(model: object, settings: SystemSettings, *, duplex: bool) -> System:
    needed = "open" if duplex else "reply"
    if not callable(getattr(model, needed, None)):
        raise InputError("For this protocol, the system needs a method “%(name)s”. See docs/driving.md.", name=needed)
    return ObjectStreams(settings, model) if duplex else ObjectTurns(settings, model)


async def _call(method: Callable[..., Any], *arguments: object) -> Any:
    if inspect.iscoroutinefunction(method):
        return await method(*arguments)
    result = await asyncio.to_thread(method, *arguments)
    return await result if inspect.isawaitable(result) else result


def _as_speech(samples: Any, rate: int) -> Speech:
    array = np.atleast_1d(np.squeeze(np.asarray(samples)))
    # Floats on the scale of integers would be clipped to noise. NaN fails the comparison too.
    is_float = array.dtype.kind == "f" and np.abs(array).max(initial=0) <= LOUDEST_FLOAT
    if array.ndim != 1 or not (array.dtype == np.int16 or is_float):
        raise InputError("The system's samples must be mono, and either 16-bit integers or floats from -1 to 1.")
    return Speech(array.astype(np.float32) / np.float32(FULL_SCALE if array.dtype == np.int16 else 1), int(rate))


class ObjectTurns(StatelessSystem):
    """Calls `reply(turn, history)`, which returns the text, or (text, samples, rate)."""

    usual_concurrency = 1  # few models can be called from several threads

    def __init__(self, settings: SystemSettings, model: Any) -> None:
        super().__init__(settings)
        self.model = model

    async def answer(self, turn: Turn, history: Sequence[Exchange]) -> Reply:
        match await _call(self.model.reply, turn, history):
            case Reply() as reply:
                return reply
            case str() as text:
                return Reply(text)
            case (str() as text, samples, rate):
                return Reply(text, _as_speech(samples, rate))
        raise InputError("The system's “reply” must return its text, or (text, samples, rate).")


class ObjectStreams(StreamSystem):
    """Calls `open()` for each recording. What that returns has `step(samples)` and perhaps `close()`."""

    usual_concurrency = 1

    def __init__(self, settings: SystemSettings, model: Any) -> None:
        super().__init__(settings)
        if not isinstance(getattr(model, "rate", None), int):
            raise InputError("The system needs “rate”, the number of samples a second that it takes and gives.")
        self.model, self.rate_in = model, model.rate

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Stream]:
        session = await _call(self.model.open)
        try:
            yield _ObjectStream(session, self.rate_in, getattr(self.model, "step_seconds", Stream.step))
        finally:
            if hasattr(session, "close"):
                await _call(session.close)


class _ObjectStream(Stream):
    """The input queues up for a slow model, which is then heard late, as it would be in a conversation."""

    def __init__(self, model: Any, rate: int, step: float) -> None:
        self.model, self.rate_out, self.step = model, rate, step
        self.session, self.usage = {"rate": rate, "step_seconds": step}, {}
        self.heard: asyncio.Queue[bytes] = asyncio.Queue()

    async def send(self, pcm: bytes) -> None:
        self.heard.put_nowait(pcm)

    async def receive(self) -> Sound | Stop:
        while True:
            samples = Speech.from_pcm(await self.heard.get(), self.rate_out).samples
            stepping = asyncio.ensure_future(_call(self.model.step, samples))
            try:
                said = await asyncio.shield(stepping)
            except asyncio.CancelledError:
                await asyncio.wait([stepping])  # A thread cannot be stopped, and must not run on into the next session.
                raise
            if isinstance(said, str) and said == "stop":
                return Stop()
            if said is not None:
                return Sound(_as_speech(said, self.rate_out).pcm())
