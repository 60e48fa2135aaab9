"""Playing one recording to a system in full duplex."""

import asyncio
from dataclasses import dataclass
from typing import Any

from challenge.readers.drive_record import Event
from driving.clock.call import Call
from driving.clock.loudspeaker import WIDTH
from driving.interfaces.speech import Speech
from driving.interfaces.stream import StreamSystem
from driving.interfaces.system import Usage


@dataclass(frozen=True)
class Recording:
    speech: Speech  # on the input's clock, and as long as the input
    events: list[Event]
    worst_lateness: float
    session: dict[str, Any]
    usage: Usage


async def play(system: StreamSystem, speech: Speech) -> Recording:
    """Opens a session of its own. A late driver, a lost connection and a stalled server raise Unavailable."""
    rate = system.rate_in
    pcm = await asyncio.to_thread(lambda: speech.resampled(rate).pcm())
    async with system.connect() as stream:
        if system.rate_in != rate:  # The server's greeting has shown its dialect.
            pcm = await asyncio.to_thread(lambda: speech.resampled(system.rate_in).pcm())
        size = round(stream.step * system.rate_in) * WIDTH
        call = Call(stream, system.settings.max_lateness)

        async def send() -> None:
            await call.send_on_time(pcm[start : start + size] for start in range(0, len(pcm), size))
            call.check_stall(speech.seconds)
            await stream.confirm()

        await call.listen_during(send())
        await stream.finish()
    return await make_recording(call, speech.seconds)


async def make_recording(call: Call, seconds: float) -> Recording:
    """What was still queued at the end is cut."""
    stream = call.stream
    events = sorted((event for event in call.events if event.at <= seconds), key=lambda event: event.at)
    if not stream.continuous and call.loudspeaker.end > seconds:
        events.append(Event(at=round(seconds, 3), kind="cut_off"))
    output = await asyncio.to_thread(lambda: Speech.from_pcm(call.loudspeaker.heard(0, seconds), stream.rate_out))
    return Recording(output, events, call.worst_lateness, stream.session, stream.usage)
