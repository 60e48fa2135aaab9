"""Turns over a stream that has none: the turn is played, and then silence until the system has fallen quiet."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pydantic import Field

from challenge.common import limits
from challenge.common.problems import Message
from challenge.readers.drive_record import Event
from challenge.services.http import Misconfigured
from driving.clock.line import Line, open_line
from driving.interfaces.settings import KindOptions
from driving.interfaces.speech import Speech
from driving.interfaces.stream import StreamSystem, usage_since
from driving.interfaces.turns import Dialogue, Reply, Turn

MARGIN_SECONDS = 0.1  # kept around a reply, for soft first and last sounds
POLL_SECONDS = 0.1


class QuietOptions(KindOptions):
    quiet_seconds: float = Field(2, gt=0)  # of silence that end a reply
    wait_seconds: float = Field(10, gt=0)  # after the user's turn, for a reply to begin
    reply_seconds: float = Field(120, gt=0, le=limits.AUDIO_SECONDS / 2)  # after the user's turn, for it to end


@asynccontextmanager
async def quiet_dialogue(system: StreamSystem, options: QuietOptions) -> AsyncIterator[Dialogue]:
    # These replies are listened to and not timed, and a longer queue leaves fewer clicks in them.
    async with open_line(system, catches_up=False) as line:
        yield _QuietDialogue(line, options)
        await line.close()
        await line.call.stream.finish()


class _QuietDialogue(Dialogue):
    """A reply is all that the system says from the start of the user's turn, without the silence around it."""

    def __init__(self, line: Line, options: QuietOptions) -> None:
        self.line, self.options = line, options
        self.usage_so_far = dict(line.call.stream.usage)

    async def reply(self, turn: Turn) -> Reply:
        if turn.prompt or not turn.speech:
            raise Misconfigured(Message("A question in writing cannot be asked where silence ends the turns."))
        line, call = self.line, self.line.call
        call.events = []
        start = await line.say(turn.speech)
        is_over = await self._wait_for_quiet(start, start + turn.speech.seconds)
        audible = line.audible(start)
        await line.confirm()

        events, speech = [event for event in call.events if event.kind != "onset"], None
        if audible:
            first, last = audible
            pcm = call.loudspeaker.heard(max(start, first - MARGIN_SECONDS), last + MARGIN_SECONDS)
            speech = await asyncio.to_thread(Speech.from_pcm, pcm, call.stream.rate_out)
            events += [Event(at=first, kind="onset")] + ([] if is_over else [Event(at=last, kind="cut_off")])
        events.sort(key=lambda event: event.at)
        usage, self.usage_so_far = usage_since(self.usage_so_far, call.stream.usage), dict(call.stream.usage)
        return Reply(
            text="".join(event.text for event in events if event.kind == "words").strip(),
            speech=speech,
            usage=usage,
            events=[event.model_copy(update={"at": round(max(0, event.at - start), 3)}) for event in events],
            session=call.stream.session,
            worst_lateness=call.worst_lateness,
        )

    async def _wait_for_quiet(self, start: float, turn_end: float) -> bool:
        """Returns False if the limit passed while the system was still speaking."""
        line, options = self.line, self.options
        while True:
            _, last = line.audible(start) or (start, start)
            # A sound during the user's turn, such as "mm-hm", does not mean that no reply will follow.
            end = last + options.quiet_seconds if last > turn_end else turn_end + options.wait_seconds
            if line.now >= end and line.call.has_heard_until(end) and not line.has_more_to_play():
                return True
            if last > turn_end + options.reply_seconds:
                return False
            await line.wait(POLL_SECONDS)
