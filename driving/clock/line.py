"""A session whose microphone stays open, for a user who waits for the system before going on."""

import asyncio
import math
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager

from driving.clock.call import TICK, Call, is_quiet
from driving.clock.loudspeaker import WIDTH
from driving.clock.recording import Recording, make_recording
from driving.interfaces.speech import Speech
from driving.interfaces.stream import StreamSystem


class Line:
    """Silence is sent while nothing is said. Times are seconds on the session's clock."""

    def __init__(self, call: Call, rate: int) -> None:
        self.call, self.rate = call, rate
        self._unsent = bytearray()
        self._chunks = 0
        self._audible: list[float] = []  # the start of each tick in which the system could be heard
        self._ticks_heard = 0
        self._running = asyncio.create_task(self._run())

    @property
    def now(self) -> float:
        return self.call.now()

    async def say(self, speech: Speech) -> float:
        """Returns when all of it has been spoken, with the time at which it began."""
        pcm = await asyncio.to_thread(lambda: speech.resampled(self.rate).pcm())
        start = self._chunks * self.call.stream.step + len(self._unsent) / WIDTH / self.rate
        self._unsent += pcm
        await self.wait(start + speech.seconds - self.now)
        return start

    async def wait(self, seconds: float) -> None:
        """Raises as soon as the session fails."""
        await asyncio.wait([self._running], timeout=max(0, seconds))
        self._check_running()
        self.call.check_stall(self.now)

    def audible(self, since: float) -> tuple[float, float] | None:
        """The first and the last moment from `since` until now at which the system could be heard."""
        ticks = [start for start in self._audible if start + TICK > since]
        return (ticks[0], ticks[-1] + TICK) if ticks else None

    def has_more_to_play(self) -> bool:
        """Whether a sound has arrived that `audible` does not know of yet."""
        ticks = range(self._ticks_heard, math.ceil(self.call.loudspeaker.end / TICK))
        return any(self._is_loud(tick * TICK) for tick in ticks)

    async def confirm(self) -> None:
        await self.call.stream.confirm()
        self._check_running()

    async def recording(self) -> Recording:
        """Ends the session, and returns all that the system said in it."""
        seconds = self.now
        await self.confirm()
        await self.close()
        await self.call.stream.finish()
        return await make_recording(self.call, seconds)

    async def close(self) -> None:
        self._running.cancel()
        await asyncio.gather(self._running, return_exceptions=True)

    async def _run(self) -> None:
        await self.call.listen_during(self.call.send_on_time(self._microphone()))

    def _microphone(self) -> Iterator[bytes]:
        size = round(self.call.stream.step * self.rate) * WIDTH
        while True:
            chunk = bytes(self._unsent[:size]).ljust(size, b"\0")
            del self._unsent[:size]
            self._chunks += 1
            self._hear()
            yield chunk

    def _hear(self) -> None:
        while (start := self._ticks_heard * TICK) + TICK <= self.now:
            if self._is_loud(start):
                self._audible.append(start)
            self._ticks_heard += 1

    def _is_loud(self, start: float) -> bool:
        return not is_quiet(self.call.loudspeaker.heard(start, start + TICK))

    def _check_running(self) -> None:
        if self._running.done():
            self._running.result()


@asynccontextmanager
async def open_line(system: StreamSystem, *, catches_up: bool = True) -> AsyncIterator[Line]:
    async with system.connect() as stream:
        line = Line(Call(stream, system.settings.max_lateness, catches_up=catches_up), system.rate_in)
        try:
            yield line
        finally:
            await line.close()
