"""Serving one kind of stand-in on 127.0.0.1, in a thread of its own."""

import asyncio
import json
import threading
from collections import deque
from concurrent.futures import Future
from contextlib import suppress
from typing import Self
from weakref import WeakKeyDictionary

from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from benchmarks.harness.stand_in_streams.gemini_live import GeminiSession
from benchmarks.harness.stand_in_streams.moshi import MoshiSession
from benchmarks.harness.stand_in_streams.openai_live import LiveSession
from benchmarks.harness.stand_in_streams.realtime import RealtimeSession
from benchmarks.harness.stand_in_streams.session import Script, Session

KINDS: dict[str, type[Session]] = {
    "realtime": RealtimeSession,
    "openai-live": LiveSession,
    "gemini-live": GeminiSession,
    "moshi": MoshiSession,
}
FAULTS = ("drop", "close", "rubbish", "error", "rate-limit", "stall", "hang", "never-ready")


class StandInStream:
    """
    faults:     queue, each used on one connection: an HTTP status such as "429", one of FAULTS, or None for none
    keeps_log:  whether each of `sessions` keeps the events that it `sent` and `received`
    """

    model = "stand-in"

    def __init__(
        self, kind: str, script: Script | None = None, *, key: str = "", port: int = 0, keeps_log: bool = True
    ) -> None:
        self.kind, self.script, self.key, self.port, self.keeps_log = kind, script or Script(), key, port, keeps_log
        self.faults: deque[str | None] = deque()
        self.requests: list[Request] = []
        self.sessions: list[Session] = []
        self._fault_of: WeakKeyDictionary[ServerConnection, str | None] = WeakKeyDictionary()
        self._started: Future[int] = Future()
        self._closing: Future[None] = Future()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()), daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        self.url = f"ws://127.0.0.1:{self._started.result()}"
        return self

    def __exit__(self, *exception: object) -> None:
        self._closing.set_result(None)
        self._thread.join()

    async def _serve(self) -> None:
        try:
            server = await serve(self._talk, "127.0.0.1", self.port, process_request=self._admit, ping_interval=None)
        except OSError as error:
            return self._started.set_exception(error)
        async with server:
            self._started.set_result(next(iter(server.sockets)).getsockname()[1])
            await asyncio.wrap_future(self._closing)
            for session in self.sessions:
                session.socket.transport.abort()
        return None

    def _admit(self, socket: ServerConnection, request: Request) -> Response | None:
        self.requests.append(request)
        header, prefix = ("x-goog-api-key", "") if self.kind == "gemini-live" else ("Authorization", "Bearer ")
        if self.key and (given := request.headers.get(header)) != prefix + self.key:
            return socket.respond(401, json.dumps({"error": {"message": f"Incorrect API key provided: {given}"}}))
        fault = self._fault_of[socket] = self.faults.popleft() if self.faults else None
        if not (fault and fault.isdigit()):
            return None
        response = socket.respond(int(fault), "The stand-in was told to fail.")
        response.headers.update({"Retry-After": "1", "Location": f"{self.url}/elsewhere"})
        return response

    async def _talk(self, socket: ServerConnection) -> None:
        session = KINDS[self.kind](socket, self.script, self._fault_of[socket], keeps_log=self.keeps_log)
        self.sessions.append(session)
        with suppress(ConnectionClosed):
            await session.run()
