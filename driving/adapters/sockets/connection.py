"""A WebSocket whose failures are sorted, and hold no key."""

import asyncio
import json
import logging
import re
import ssl
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from functools import cache
from typing import Any

import httpx
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidProxy, InvalidStatus, WebSocketException

from challenge.common.limits import MB
from challenge.common.problems import InputError, Message
from challenge.common.text import storable_text
from challenge.services import http
from driving.interfaces.settings import SystemSettings

Json = dict[str, Any]

PATIENCE_SECONDS = 10  # for what a server does without its model: taking a message, or answering a ping
CLOSING_SECONDS = 2
LARGEST_MESSAGE = 64 * MB
_REFUSING_CLOSE_CODES = (1003, 1007, 1008)
# Once a socket is open there is no status, so the words decide. The first match counts.
_FAILURES = (
    (http.FLAGGED, http.Flagged),
    (re.compile(re.escape(http.TOKEN_LIMIT)), http.Throttled),
    (http.NO_CREDIT, http.NoCredit),
    (http.WRONG_KEY, http.WrongKey),
    (re.compile(r"rate.?limit|quota|exhausted|too many|throttl|session.(limit|slots)", re.IGNORECASE), http.Throttled),
)

# At the level DEBUG the library writes out the request's headers, and so the key.
_logger = logging.getLogger(__name__)
_logger.setLevel(logging.INFO)


def socket_address(settings: SystemSettings, path: str, example: str) -> httpx.URL:
    """The address as it was given, with the rest of `path` if it stops short of it."""
    try:
        url = httpx.URL(re.sub(r"^http", "ws", settings.url.strip()))
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("ws", "wss") or not url.host or url.fragment or (url.port or 0) > 65535:
        raise InputError("Give the system's address, such as %(example)s.", example=example + path)
    given = url.path.rstrip("/")
    return url.copy_with(path=path) if path.startswith(f"{given}/") else url


class Connection:
    def __init__(self, socket: ClientConnection, settings: SystemSettings) -> None:
        self._socket, self._settings = socket, settings
        self.is_ready = False  # until then, what the server refuses is a setting and not an item

    async def send(self, message: Json | bytes) -> None:
        with self._sorting_failures():
            async with asyncio.timeout(PATIENCE_SECONDS):
                await self._socket.send(message if isinstance(message, bytes) else json.dumps(message))

    async def receive(self) -> bytes:
        with self._sorting_failures():
            return await self._socket.recv(decode=False)

    async def confirm(self) -> None:
        """Buffers take minutes of audio for a server that is gone. Only an answer shows that it all arrived."""
        with self._sorting_failures():
            async with asyncio.timeout(PATIENCE_SECONDS):
                await (await self._socket.ping())

    def failure(self, error: Any) -> http.ServiceError:
        """What an error event means."""
        error = error if isinstance(error, dict) else {"message": error}
        words = " ".join(str(error[name]) for name in ("type", "code", "message", "param") if error.get(name))
        message = Message("The system reported an error: %(words)s", words=self.excerpt(words))
        return self._sort(words, is_refusal=bool(re.search("invalid|not.found|unknown", words, re.I)))(message)

    def clean(self, text: str) -> str:
        """A server's words, fit to be stored."""
        return storable_text(self._settings.without_keys(text))

    def excerpt(self, text: str) -> str:
        return " ".join(self.clean(text).split())[:300]

    def _sort(self, words: str, *, is_refusal: bool) -> type[http.ServiceError]:
        otherwise = http.Misconfigured if is_refusal and not self.is_ready else http.Unavailable
        return next((kind for marks, kind in _FAILURES if marks.search(words)), otherwise)

    @contextmanager
    def _sorting_failures(self) -> Iterator[None]:
        try:
            yield
        except TimeoutError:
            message = Message("The system has not answered for %(seconds)s s.", seconds=PATIENCE_SECONDS)
            raise http.Unavailable(message) from None
        except ConnectionClosed as closed:
            code, reason = (closed.rcvd.code, closed.rcvd.reason) if closed.rcvd else (1006, "")
            message = Message("The connection to the system was lost: %(words)s", words=self.excerpt(str(closed)))
            raise self._sort(reason, is_refusal=code in _REFUSING_CLOSE_CODES)(message) from None


class _Connect(connect):
    def process_redirect(self, exc: Exception) -> Exception:
        """The key goes to the address that was given, and to no other."""
        return exc


@cache
def _trusted_certificates() -> ssl.SSLContext:
    """Loading them takes long enough to make every running session late."""
    return httpx.create_ssl_context()


@asynccontextmanager
async def open_connection(
    url: httpx.URL, headers: Mapping[str, str], settings: SystemSettings
) -> AsyncIterator[Connection]:
    place = url.netloc.decode()
    try:
        socket = await _Connect(
            str(url),
            additional_headers=headers,
            ssl=await asyncio.to_thread(_trusted_certificates) if url.scheme == "wss" else None,
            proxy=True if http.may_use_proxy(url) else None,
            open_timeout=settings.timeout,
            close_timeout=CLOSING_SECONDS,
            ping_interval=None,  # a client that waits for Moshi's one place gets no answer to a ping
            compression=None,
            max_size=LARGEST_MESSAGE,
            max_queue=None,
            logger=_logger,
        )
    except InvalidStatus as refusal:
        response = refusal.response
        text = settings.without_keys(bytes(response.body).decode(errors="replace"))
        reply = http.ServerReply(response.status_code, text)
        kind = http.Misconfigured if reply.failure in (None, http.Rejected) else reply.failure
        message = Message(
            "%(place)s refused the WebSocket with HTTP %(status)s: %(words)s",
            place=place,
            status=reply.status,
            words=reply.excerpt,
        )
        raise kind(message, http.read_retry_after("".join(response.headers.get_all("Retry-After")[:1]))) from None
    except (InvalidProxy, ImportError):  # its words would show the proxy's password
        raise http.Misconfigured(
            Message("The proxy in the environment cannot carry a WebSocket. A SOCKS proxy needs python-socks.")
        ) from None
    except (OSError, WebSocketException, ValueError) as error:
        words = settings.without_keys(str(error)) or type(error).__name__
        raise http.Unreachable(
            Message("No WebSocket could be opened to %(place)s: %(words)s", place=place, words=words)
        ) from None
    try:
        yield Connection(socket, settings)
    finally:
        await socket.close()
