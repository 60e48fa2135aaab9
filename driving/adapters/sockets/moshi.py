"""Moshi: one Ogg Opus stream each way, in binary messages whose first byte is their kind."""

from collections.abc import Iterator
from typing import Any

from challenge.common.problems import InputError
from driving.adapters.sockets.base import READY, SocketStream, SocketSystem
from driving.adapters.sockets.ogg_opus import RATE, OpusReader, OpusWriter
from driving.clock.loudspeaker import WIDTH
from driving.clock.quiet_turns import QuietOptions
from driving.interfaces.settings import SystemSettings
from driving.interfaces.stream import Signal, Sound

HANDSHAKE, AUDIO, TEXT, ERROR = b"\x00", b"\x01", b"\x02", b"\x05"
STEP_SAMPLES = 1920


class MoshiStream(SocketStream):
    rate_out = RATE
    step = STEP_SAMPLES / RATE
    continuous = True

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._writer, self._reader = OpusWriter(), OpusReader()

    async def start(self) -> None:
        await self.wait_for(READY)

    async def send(self, pcm: bytes) -> None:
        await self.connection.send(AUDIO + self._writer.write(pcm.ljust(STEP_SAMPLES * WIDTH, b"\0")))

    def read(self, message: bytes) -> Iterator[Signal]:
        kind, content = message[:1], message[1:]
        if kind == HANDSHAKE:
            yield READY
        elif kind == AUDIO:
            yield Sound(self._reader.read(content))
        elif kind == TEXT:
            yield self.words(content.decode(errors="replace"))
        elif kind == ERROR:
            raise self.connection.failure(content.decode(errors="replace"))


class Moshi(SocketSystem):
    Options = QuietOptions
    stream_type = MoshiStream
    example, path = "ws://localhost:8998", "/api/chat"
    rate_in = RATE
    usual_concurrency = 1  # Kyutai's Python server takes one client at a time

    def __init__(self, settings: SystemSettings) -> None:
        super().__init__(settings)
        if settings.voice or settings.instructions or settings.turn_detection:
            raise InputError("Moshi takes no voice, instructions or turn detection.")
