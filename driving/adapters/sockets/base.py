"""What the adapters share: opening a session, reading its messages, and turns that the server ends."""

import asyncio
import base64
import json
from abc import abstractmethod
from collections import deque
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any, ClassVar, Literal

import httpx

from challenge.common import limits
from challenge.common.problems import InputError, Message
from challenge.readers.drive_record import Event
from challenge.services.http import Misconfigured, Unavailable
from driving.adapters.sockets.connection import Connection, Json, open_connection, socket_address
from driving.clock.call import too_much_audio
from driving.clock.loudspeaker import WIDTH
from driving.clock.quiet_turns import QuietOptions, quiet_dialogue
from driving.interfaces.settings import SystemSettings
from driving.interfaces.speech import Speech
from driving.interfaces.stream import Notice, Signal, Sound, Stop, Stream, StreamSystem, Words, usage_since
from driving.interfaces.system import add_usage
from driving.interfaces.turns import Dialogue, Exchange, Reply, Turn, TurnSystem

READY = Notice("ready")
REPLY_DONE = "reply_done"
_OF_ONE_SESSION = ("id", "object", "status", "expires_at", "client_secret")


class SessionOptions(QuietOptions):
    session: Json = {}  # further settings in the server's own words, which go over ours


class TurnOptions(SessionOptions):
    turns: Literal["marked", "silence"] = "marked"  # "silence" suits a server whose detector cannot be switched off


def encode(pcm: bytes) -> str:
    return base64.b64encode(pcm).decode()


def decode(text: str) -> bytes:
    """Google's libraries write the URL-safe alphabet."""
    return base64.b64decode(text.replace("-", "+").replace("_", "/") + "==")


def merged(ours: Json, theirs: Json) -> Json:
    both = ours | theirs
    for name in ours.keys() & theirs.keys():
        if isinstance(ours[name], dict) and isinstance(theirs[name], dict):
            both[name] = merged(ours[name], theirs[name])
    return both


def given(**values: Any) -> Json:
    return {name: value for name, value in values.items() if value}


def find(message: Any, *path: str) -> Any:
    """Servers leave a part out, or send null for it."""
    for name in path:
        message = message.get(name) if isinstance(message, dict) else None
    return message


class SocketStream(Stream):
    def __init__(self, system: "SocketSystem", connection: Connection, *, marks_turns: bool) -> None:
        self.system, self.settings, self.connection = system, system.settings, connection
        self.marks_turns = marks_turns  # whether we tell the server where a turn ends
        self.session, self.usage = {}, {}
        self._signals: deque[Signal] = deque()

    @abstractmethod
    async def start(self) -> None:
        """Returns when the server is ready for audio."""

    @abstractmethod
    def read(self, message: bytes) -> Iterator[Signal]:
        """What one message of the server's means."""

    async def send_turn(self, pcm: bytes, prompt: str) -> None:
        """Sends a whole turn and asks for the reply. Only the kinds with TurnOptions can."""
        raise NotImplementedError

    async def send_all(self, pcm: bytes) -> None:
        """Faster than it was spoken."""
        second = self.system.rate_in * WIDTH
        for start in range(0, len(pcm), second):
            await self.send(pcm[start : start + second])

    async def receive(self) -> Signal:
        while not self._signals:
            message = await self.connection.receive()
            try:
                self._signals.extend(self.read(message))
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                raise Unavailable(
                    Message(
                        "The system sent a message that the kind “%(kind)s” does not have: %(words)s",
                        kind=self.settings.kind,
                        words=self.connection.excerpt(message[:2000].decode(errors="replace")),
                    )
                ) from None
        return self._signals.popleft()

    async def confirm(self) -> None:
        await self.connection.confirm()

    async def wait_for(self, signal: Signal) -> None:
        while await self.receive() != signal:
            pass

    def words(self, text: str) -> Words:
        return Words(self.connection.clean(text))

    def keep_session(self, session: Json | None) -> None:
        kept = {name: value for name, value in (session or {}).items() if name not in _OF_ONE_SESSION}
        self.session = json.loads(self.connection.clean(json.dumps(kept)), parse_constant=str)

    def count(self, **amounts: float | None) -> None:
        self.usage = add_usage(self.usage, given(**amounts))


class SocketSystem(StreamSystem, TurnSystem):
    stream_type: ClassVar[type[SocketStream]]
    example: ClassVar[str]  # an address without its path
    path: str
    needs_model: ClassVar[bool] = False

    def __init__(self, settings: SystemSettings) -> None:
        super().__init__(settings)
        if self.needs_model and not settings.model:
            raise InputError("A system of the kind “%(kind)s” needs the name of a model.", kind=settings.kind)
        self.url = self.address()

    def address(self) -> httpx.URL:
        return socket_address(self.settings, self.path, self.example)

    def headers(self) -> Mapping[str, str]:
        return {"Authorization": f"Bearer {self.settings.key}"} if self.settings.key else {}

    @asynccontextmanager
    async def connect(self, *, marks_turns: bool = False) -> AsyncIterator[SocketStream]:
        async with open_connection(self.url, self.headers(), self.settings) as connection:
            stream = self.stream_type(self, connection, marks_turns=marks_turns)
            try:
                async with asyncio.timeout(self.settings.timeout):
                    await stream.start()
            except TimeoutError:
                raise Unavailable(
                    Message(
                        "The system was not ready after %(seconds)s s. It may take fewer sessions at once, "
                        "or be of another kind.",
                        seconds=self.settings.timeout,
                    )
                ) from None
            connection.is_ready = True
            yield stream

    def dialogue(self, history: Sequence[Exchange] = ()) -> AbstractAsyncContextManager[Dialogue]:
        if isinstance(self.options, TurnOptions) and self.options.turns == "marked":
            return self._marked_dialogue()
        return quiet_dialogue(self, self.options)

    @asynccontextmanager
    async def _marked_dialogue(self) -> AsyncIterator[Dialogue]:
        async with self.connect(marks_turns=True) as stream:
            yield _MarkedDialogue(stream)


class _MarkedDialogue(Dialogue):
    """The connection keeps the history."""

    def __init__(self, stream: SocketStream) -> None:
        self.stream = stream

    async def reply(self, turn: Turn) -> Reply:
        speech, stream, usage_before = turn.speech, self.stream, self.stream.usage
        said = await asyncio.to_thread(lambda: speech.resampled(stream.system.rate_in).pcm()) if speech else b""
        await stream.send_turn(said, turn.prompt)
        try:
            async with asyncio.timeout(stream.settings.timeout) as limit:
                text, pcm, events = await self._collect(limit)
        except TimeoutError:
            message = Message("The system has not answered for %(seconds)s s.", seconds=stream.settings.timeout)
            raise Unavailable(message) from None
        return Reply(
            text=text.strip(),
            speech=await asyncio.to_thread(Speech.from_pcm, pcm, stream.rate_out) if pcm else None,
            usage=usage_since(usage_before, stream.usage),
            events=events,
            session=stream.session,
        )

    async def _collect(self, limit: asyncio.Timeout) -> tuple[str, bytes, list[Event]]:
        clock, stream = asyncio.get_running_loop().time, self.stream
        start, text, pcm, events = clock(), "", bytearray(), []
        while True:
            signal = await stream.receive()
            at = round(clock() - start, 3)
            match signal:
                case Sound(piece):
                    events += [] if pcm else [Event(at=at, kind="onset")]
                    pcm += piece
                    seconds = len(pcm) / WIDTH / stream.rate_out
                    if seconds > limits.AUDIO_SECONDS:
                        raise too_much_audio()
                    # A server may wait out the playback before it ends the turn.
                    limit.reschedule(start + stream.settings.timeout + seconds)
                case Words(more):
                    text += more
                case Notice(kind) if kind == REPLY_DONE:
                    return text, bytes(pcm), events
                case Notice(kind, about):
                    events.append(Event(at=at, kind=kind, text=about))
                case Stop():
                    raise Misconfigured(
                        Message(
                            "The system listens for the end of a turn itself, though it was told not to, so it may "
                            "answer half a turn. Set the option “turns” to “silence”."
                        )
                    )
