"""A stand-in for Moshi's server. Unlike the real one, it takes many clients at once."""

from typing import Any

from benchmarks.harness.stand_in_streams.session import ContinuousSession
from driving.adapters.sockets.ogg_opus import OpusReader, OpusWriter

STEP_BYTES = 2 * 1920


class MoshiSession(ContinuousSession):
    async def greet(self) -> None:
        self.reader, self.writer, self.pcm = OpusReader(), OpusWriter(), b""
        await self.socket.send(b"\x00")

    async def take(self, message: Any) -> None:
        self.pcm += self.reader.read(message[1:]) if message[:1] == b"\x01" else b""
        while len(self.pcm) >= STEP_BYTES:
            heard, self.pcm = self.pcm[:STEP_BYTES], self.pcm[STEP_BYTES:]
            await self.socket.send(b"\x01" + self.writer.write(await self.step(heard)))

    async def say(self, text: str) -> None:
        await self.socket.send(b"\x02" + text.encode())

    async def report(self, code: str, words: str) -> None:
        await self.socket.send(b"\x05" + words.encode())
