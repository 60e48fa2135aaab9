"""One session on the clock. All sessions share an event loop, so nothing here may take long."""

import asyncio
from collections.abc import Coroutine, Iterable
from typing import Any

import numpy as np

from challenge.common import limits
from challenge.common.problems import Message
from challenge.readers.drive_record import Event
from challenge.services.http import Unavailable
from driving.clock.loudspeaker import WIDTH, Loudspeaker
from driving.interfaces.speech import FULL_SCALE
from driving.interfaces.stream import Notice, Sound, Stop, Stream, Words

# The driver looks at the time this often, even between longer steps. A pause would make it read late, too.
TICK = 0.02
QUIET_LEVEL = 10 ** (-46 / 20)  # of the root mean square: above a codec's noise, and far below speech
STALL_SECONDS = 3
PHRASE_GAP_SECONDS = 1
JITTER_SECONDS = 0.1  # A longer gap is the server falling behind, which its score must show.
CUSHION_SECONDS = 0.003  # of queue that catching up leaves, against the usual jitter


class Late(Unavailable):
    """The driver, or the network behind it, did not keep up."""


def is_quiet(pcm: bytes) -> bool:
    samples = np.frombuffer(pcm, "<i2", len(pcm) // WIDTH).astype(np.float32)
    return not samples.size or float(samples.std()) < QUIET_LEVEL * FULL_SCALE


class Call:
    """Time 0 is when it is made, so make it as soon as the server is ready."""

    def __init__(self, stream: Stream, max_lateness: float, *, catches_up: bool = True) -> None:
        self.stream, self.max_lateness, self.catches_up = stream, max_lateness, catches_up
        self.loudspeaker = Loudspeaker(stream.rate_out)
        self.events: list[Event] = []
        self.worst_lateness = 0.0
        self._clock = asyncio.get_running_loop().time
        self._start = self._clock()
        self._last_words_at = 0.0
        self._last_reply: str | None = None
        self._sends_silence = False
        self._behind = 0.0

    def now(self) -> float:
        return self._clock() - self._start

    async def listen_during(self, work: Coroutine[Any, Any, None]) -> None:
        """Raises the first failure of either, and leaves no task behind."""
        try:
            async with asyncio.TaskGroup() as group:
                listening = group.create_task(self._listen())
                await work
                listening.cancel()
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None

    async def send_on_time(self, chunks: Iterable[bytes]) -> None:
        """Each deadline is counted from time 0, so that delays do not add up."""
        step = self.stream.step
        for number, chunk in enumerate(chunks, 1):
            for ticks_left in reversed(range(max(1, round(step / TICK)))):
                due = number * step - ticks_left * TICK
                await asyncio.sleep(due - self.now())
                self._check_lateness(due)
            await self.stream.send(chunk)
            self._check_lateness(number * step)

    def has_heard_until(self, at: float) -> bool:
        """False if audio is overdue. That shows only where a system sends its silence as audio too."""
        owes_audio = self.stream.continuous and (self._sends_silence or not self.loudspeaker.end)
        return self.loudspeaker.end >= at or not owes_audio

    def check_stall(self, at: float) -> None:
        """A model can hang behind a socket that still answers."""
        if not self.has_heard_until(at - STALL_SECONDS):
            raise Unavailable(
                Message(
                    "The system sent no audio for %(seconds)s s, though its kind sends even its silence.",
                    seconds=STALL_SECONDS,
                )
            )

    def _check_lateness(self, due: float) -> None:
        self.worst_lateness = max(self.worst_lateness, self.now() - due)
        if self.worst_lateness > self.max_lateness:
            raise Late(
                Message(
                    "The driver fell %(late)s ms behind its clock, and the limit is %(limit)s ms. "
                    "Run fewer sessions at once, or use a machine or a network that is less busy.",
                    late=round(self.worst_lateness * 1000),
                    limit=round(self.max_lateness * 1000),
                )
            )

    async def _listen(self) -> None:
        while True:
            signal = await self.stream.receive()
            at = self.now()
            match signal:
                case Sound(pcm, reply) if pcm:
                    self._play(at, pcm, reply)
                case Stop():
                    await self._stop(at)
                case Words(text):
                    self._add_words(at, text)
                case Notice(kind, text):
                    self._note(at, kind, text)

    def _play(self, at: float, pcm: bytes, reply: str) -> None:
        if self.stream.continuous and self.catches_up:
            pcm = self._catch_up(at, pcm)
        start = self.loudspeaker.play(at, pcm, reply)
        if self.loudspeaker.end - at > limits.AUDIO_SECONDS:
            raise too_much_audio()
        if self.stream.continuous:
            self._sends_silence = self._sends_silence or is_quiet(pcm)
        elif reply != self._last_reply:
            self._last_reply = reply
            self._note(start, "onset")

    def _catch_up(self, at: float, pcm: bytes) -> bytes:
        """Shortens a piece of silence by the gaps that jitter, or the driver's own lateness, left.

        The queue of a continuous stream never empties, so one late moment would add to every delay that follows.
        """
        gap = max(0, at - max(self.loudspeaker.end, self.stream.step))  # Nothing is due before the first step.
        self._behind += gap if gap <= JITTER_SECONDS else min(gap, self.worst_lateness)
        seconds = min(self._behind, self.loudspeaker.end - at - CUSHION_SECONDS)
        skipped = min(int(seconds * self.stream.rate_out), len(pcm) // WIDTH)
        if skipped <= 0 or not is_quiet(pcm):
            return pcm
        self._behind -= skipped / self.stream.rate_out
        return pcm[skipped * WIDTH :]

    async def _stop(self, at: float) -> None:
        played = self.loudspeaker.stop(at)
        self._last_reply = None
        self.events = [event for event in self.events if event.kind != "onset" or event.at <= round(at, 3)]
        self._note(at, "stop" if played else "user_heard")
        for reply, seconds in played.items():
            await self.stream.stopped(reply, seconds)

    def _add_words(self, at: float, text: str) -> None:
        """Words come a few letters at a time. Those that follow closely make one event."""
        if self.events and self.events[-1].kind == "words" and at - self._last_words_at < PHRASE_GAP_SECONDS:
            begun = self.events.pop()
            self._note(begun.at, "words", begun.text + text)
        else:
            self._note(at, "words", text)
        self._last_words_at = at

    def _note(self, at: float, kind: str, text: str = "") -> None:
        self.events.append(Event(at=round(at, 3), kind=kind, text=text))


def too_much_audio() -> Unavailable:
    return Unavailable(Message("The system sent more than %(limit)s s of audio at once.", limit=limits.AUDIO_SECONDS))
