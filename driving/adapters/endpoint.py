"""One route of an OpenAI-compatible server, and what its failures mean for a drive."""

import asyncio
from typing import Any

import httpx

from challenge.common import limits
from challenge.common.problems import InputError, Message
from challenge.services.completions import as_one_body
from challenge.services.http import (
    Misconfigured,
    NoCredit,
    Rejected,
    ServerReply,
    ServiceError,
    Unavailable,
    Unreachable,
    WrongKey,
    make_client,
    read_server_reply,
    route_url,
    without_key,
)


class Endpoint:
    route: str

    def __init__(self, url: str, model: str = "", key: str = "", timeout: float = 120) -> None:
        found = route_url(url, self.route)
        if found is None or found.userinfo:
            raise InputError("The system's address must look like http://localhost:8000/v1, with no password in it.")
        self.url, self.model, self.key, self.timeout = found, model, key, timeout
        self.place = found.netloc.decode() + found.path
        self._http: httpx.AsyncClient | None = None

    async def close(self) -> None:
        if self._http:
            await self._http.aclose()
        self._http = None

    async def post(self, **request: Any) -> bytes:
        """The body of a successful reply. Raises a ServiceError."""
        try:
            # The time-out of httpx is for each read, and a busy server may send empty lines for many minutes.
            async with asyncio.timeout(self.timeout):
                response, body = await self._send(request)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            cause = without_key(str(error), self.key) or type(error).__name__
            message = Message(
                "Cannot reach %(place)s (%(cause)s). Check the address, and that the server is running.",
                place=self.place,
                cause=cause,
            )
            raise Unreachable(message) from None
        except (TimeoutError, httpx.TimeoutException):
            seconds = f"{self.timeout:g}"
            message = Message("%(place)s did not answer within %(seconds)s s.", place=self.place, seconds=seconds)
            raise Unavailable(message) from None
        except httpx.HTTPError:
            raise self.broken_off() from None
        text = await asyncio.to_thread(lambda: as_one_body(body.decode(errors="replace")))
        if (reply := read_server_reply(response, text, self.key)).failure:
            raise self._error_of(reply)
        return body

    def broken_off(self) -> Unavailable:
        return Unavailable(Message("%(place)s closed the connection before its answer was whole.", place=self.place))

    def unreadable(self, body: bytes) -> Unavailable:
        text = ServerReply(200, without_key(body[:4000].decode(errors="replace"), self.key)).excerpt
        return Unavailable(Message("The answer of %(place)s cannot be read: %(text)s", place=self.place, text=text))

    async def _send(self, request: dict[str, Any]) -> tuple[httpx.Response, bytes]:
        if self._http is None:
            headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
            self._http = make_client(httpx.AsyncClient, self.url, httpx.Timeout(None, connect=10), headers)
        body = bytearray()
        async with self._http.stream("POST", self.url, **request) as response:
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > limits.AUDIO_FILE_BYTES:
                    limit = limits.AUDIO_FILE_BYTES // limits.MB
                    raise Rejected(Message("An audio file may be at most %(limit)s MB.", limit=limit))
        return response, bytes(body)

    def _error_of(self, reply: ServerReply) -> ServiceError:
        about = {"place": self.place, "status": reply.status}
        if reply.failure is WrongKey:  # The server's own words are left out, since they often quote part of the key.
            return WrongKey(Message("%(place)s refused the key (HTTP %(status)s). Check the key.", **about))
        if reply.failure is NoCredit:
            return NoCredit(Message("The account at %(place)s has no credit left.", place=self.place))
        if reply.names_unknown_model:
            return Misconfigured(
                Message("%(place)s has no model “%(model)s”. Check the name.", place=self.place, model=self.model)
            )
        if reply.is_wrong_address:
            return Misconfigured(
                Message("There is nothing at %(place)s (HTTP %(status)s). The address usually ends in /v1.", **about)
            )
        message = Message("%(place)s answered HTTP %(status)s: %(text)s", text=reply.excerpt, **about)
        return (reply.failure or Unavailable)(message, reply.retry_after)
