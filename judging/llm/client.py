"""One request to an OpenAI-compatible chat endpoint. Waiting and trying again are the caller's."""

import json
import math
import re
import time
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import lru_cache
from typing import Any

import httpx

from challenge.problems import Message
from challenge.textfiles import storable_text
from judging.llm.dialect import AUDIO_REFUSED, Dialect, Question

MOST_REPLY_BYTES = 2_000_000
LONGEST_WAIT_SECONDS = 3600
UNKNOWN_MODEL = re.compile(
    r"model.{0,100}(not exist|not found)|(invalid|unknown|no such) model|model_not_found|supported api model names",
    re.IGNORECASE,
)
NO_CREDIT = re.compile(r"insufficient.(quota|balance)", re.IGNORECASE)
WRONG_KEY = re.compile(r"(incorrect|invalid|valid) api.key|api.key (is )?(not valid|invalid)", re.IGNORECASE)
TOO_LONG = re.compile(
    r"context.(length|size|window)|maximum model length|output limit was reached|too long|too many tokens",
    re.IGNORECASE,
)


class JudgeError(Exception):
    def __init__(self, message: Message) -> None:
        super().__init__(message)
        self.message = message


class Misconfigured(JudgeError):
    """No request can succeed until a person acts."""


class Rejected(JudgeError):
    """This request will never succeed, though others may."""


class Unavailable(JudgeError):
    """The same request may succeed later."""

    def __init__(self, message: Message, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Throttled(Unavailable):
    """The server works, and wants fewer requests."""


class Unreachable(Unavailable):
    """Nothing answers at the address."""


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    key: str = field(default="", repr=False)
    timeout: float = 120


@dataclass(frozen=True)
class Completion:
    text: str
    thinking: str
    cut_off: bool
    model: str
    prompt_tokens: int
    completion_tokens: int
    settings: dict[str, Any]  # as sent, after any fall-back


@dataclass(frozen=True)
class _Reply:
    status: int
    text: str
    retry_after: float | None


def chat_url(address: str) -> httpx.URL:
    """Accepts a server's address, its API root or the full route, as people copy any of the three."""
    try:
        url = httpx.URL(address.strip())
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
        raise Misconfigured(Message("The judge's address must look like http://localhost:8000/v1."))
    if url.userinfo:
        raise Misconfigured(Message("Leave the user name and password out of the judge's address, and give a key."))
    root = url.path.rstrip("/").removesuffix("/chat/completions") if url.path.strip("/") else "/v1"
    return url.copy_with(path=f"{root}/chat/completions")


def may_use_proxy(url: httpx.URL) -> bool:
    """A proxy cannot reach this machine's loopback."""
    return url.host not in ("127.0.0.1", "localhost", "::1")


def check_key(key: str) -> None:
    if not re.fullmatch(r"[\x21-\x7e]*", key):
        raise Misconfigured(Message("The judge's key holds a space or a character that no key has. Paste it again."))


@lru_cache(maxsize=32)
def connect(endpoint: Endpoint) -> "Client":
    """One client for each endpoint, so that all threads share its connections and the dialect that it has learnt."""
    return Client(endpoint)


class Client:
    def __init__(self, endpoint: Endpoint) -> None:
        check_key(endpoint.key)
        self.endpoint = endpoint
        self.url = chat_url(endpoint.url)
        self.dialect = Dialect()
        self._http = httpx.Client(
            headers={"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {},
            timeout=httpx.Timeout(endpoint.timeout, connect=min(endpoint.timeout, 10)),
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=None),
            trust_env=may_use_proxy(self.url),
        )

    def complete(self, question: Question) -> Completion:
        dialect, lasting = self.dialect, True
        while (reply := self._post(dialect.request(self.endpoint.model, question))).status != 200:
            self._stop_if_misconfigured(reply)
            dialect, named = _fall_back(dialect, question, reply)
            lasting = lasting and named
        completion = self._read(reply, {**dialect.parameters(question), "response_format": dialect.reply_format})
        if lasting:
            self.dialect = dialect
        return completion

    def _post(self, body: dict[str, Any]) -> _Reply:
        # The time-out of httpx is for each read, and a busy server may send empty lines for many minutes.
        deadline = time.monotonic() + self.endpoint.timeout
        received = bytearray()
        try:
            with self._http.stream("POST", self.url, json=body) as response:
                for chunk in response.iter_bytes():
                    received += chunk
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("past the deadline")
                    if len(received) > MOST_REPLY_BYTES:
                        raise Rejected(Message("The judge's reply is longer than 2 MB."))
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            message = Message(
                "Cannot reach the judge at %(host)s (%(cause)s). Check its address, and that it is running.",
                host=self.url.netloc.decode(),
                cause=self._without_key(str(error)),
            )
            raise Unreachable(message) from None
        except httpx.TimeoutException:
            seconds = f"{self.endpoint.timeout:g}"
            raise Unavailable(Message("The judge did not answer within %(seconds)s s.", seconds=seconds)) from None
        except httpx.HTTPError:
            raise Unavailable(Message("The judge closed the connection without an answer.")) from None
        text = self._without_key(received.decode(errors="replace"))
        return _Reply(response.status_code, text, read_retry_after(response.headers.get("Retry-After", "")))

    def _without_key(self, text: str) -> str:
        # Local servers are given placeholders such as "x" or "none", which are no secret and occur in any text.
        return text.replace(self.endpoint.key, "[key]") if len(self.endpoint.key) >= 8 else text

    def _stop_if_misconfigured(self, reply: _Reply) -> None:
        if reply.status in (401, 403) or (reply.status == 400 and WRONG_KEY.search(reply.text)):
            # Not the server's own words, which often quote part of the key.
            message = Message("The judge refused the key (HTTP %(status)s). Check the key.", status=reply.status)
        elif reply.status == 402 or NO_CREDIT.search(reply.text):
            message = Message("The judge's account has no credit left.")
        elif reply.status in (400, 404, 422) and UNKNOWN_MODEL.search(reply.text):
            message = Message("The judge's server has no model “%(model)s”. Check the name.", model=self.endpoint.model)
        elif reply.status in (404, 405) or 300 <= reply.status < 400:
            message = Message(
                "There is no chat endpoint at the judge's address (HTTP %(status)s). It usually ends in /v1.",
                status=reply.status,
            )
        else:
            return
        raise Misconfigured(message)

    def _read(self, reply: _Reply, settings: dict[str, Any]) -> Completion:
        try:
            body = json.loads(reply.text)
            choice = body["choices"][0]
            message = choice["message"]
            usage = body.get("usage") or {}
            return Completion(
                text=_text_of(message.get("content")) or _text_of(message.get("refusal")),
                thinking=_text_of(message.get("reasoning_content") or message.get("reasoning")),
                cut_off=choice.get("finish_reason") == "length",
                model=storable_text(str(body.get("model") or self.endpoint.model))[:200],
                prompt_tokens=_count(usage.get("prompt_tokens")),
                completion_tokens=_count(usage.get("completion_tokens")),
                settings=settings,
            )
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            problem = Message("The judge's server sent no chat completion: %(text)s", text=_excerpt(reply.text))
            raise Unavailable(problem) from None


def read_retry_after(header: str) -> float | None:
    """Seconds to wait, from either form of the header."""
    try:
        seconds = float(header)
    except ValueError:
        try:
            moment = parsedate_to_datetime(header)
        except (ValueError, OverflowError):
            return None
        seconds = (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    return min(max(seconds, 0), LONGEST_WAIT_SECONDS) if math.isfinite(seconds) else None


def _fall_back(dialect: Dialect, question: Question, reply: _Reply) -> tuple[Dialect, bool]:
    """What to try next, and whether it will suit other requests too. Raises JudgeError when nothing is left."""
    if reply.status not in (400, 422, 500, 501):  # llama.cpp answers 500 to what it does not support
        raise _failure(reply)
    if TOO_LONG.search(reply.text):
        if dialect.token_limit not in dialect.parameters(question):
            raise _failure(reply)
        # vLLM counts the room for the reply against the context, and OpenAI refuses if thinking has used it up.
        return replace(dialect, refused=dialect.refused | {dialect.token_limit}), False
    if following := dialect.after(reply.text, question):
        return following, True
    if question.has_audio and AUDIO_REFUSED.search(reply.text):
        raise Misconfigured(Message("The model does not take audio. Switch audio off in the judge's settings."))
    if reply.status < 500 and (plainer := dialect.plainer()):
        return plainer, False  # only a guess, which is no reason to give up the schema for good
    raise _failure(reply)


def _failure(reply: _Reply) -> JudgeError:
    message = Message("The judge answered HTTP %(status)s: %(text)s", status=reply.status, text=_excerpt(reply.text))
    if reply.status == 429:
        return Throttled(message, reply.retry_after)
    if reply.status in (408, 409, 425) or (reply.status >= 500 and not TOO_LONG.search(reply.text)):
        return Unavailable(message, reply.retry_after)
    return Rejected(message)


def _excerpt(text: str) -> str:
    return storable_text(" ".join(text[:2000].split())[:300])


def _text_of(content: object) -> str:
    if isinstance(content, list):
        content = "".join(part.get("text", "") for part in content if part.get("type") == "text")
    return storable_text(content) if isinstance(content, str) else ""


def _count(tokens: object) -> int:
    return tokens if isinstance(tokens, int) and 0 <= tokens < 2**31 else 0
