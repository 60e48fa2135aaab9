"""One request to an OpenAI-compatible chat endpoint. The caller decides whether to try again."""

import re
import time
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import httpx

from challenge.common.problems import Message
from challenge.services.completions import NOT_A_COMPLETION, Completion, as_one_body, read_completion
from challenge.services.http import (
    Flagged,
    Misconfigured,
    NoCredit,
    Rejected,
    ServerReply,
    Throttled,
    Unavailable,
    Unreachable,
    WrongKey,
    make_client,
    read_server_reply,
    route_url,
    without_key,
)
from judging.llm.dialect import AUDIO_REFUSED, Dialect, Question

MOST_REPLY_BYTES = 2_000_000
MOST_STREAM_BYTES = 32_000_000  # each token comes in an event of some hundred bytes
HARMLESS = Question("", ("Say OK.",), None, {"max_tokens": 16})
AUDIO_NEEDED = re.compile(r"input content or output modality contain audio", re.IGNORECASE)
TOO_LONG = re.compile(
    r"context.(length|size|window)|maximum model length|output limit was reached|too long|too many tokens",
    re.IGNORECASE,
)


class NeedsAudio(Rejected):
    """The model answers no request that is all text."""


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    key: str = field(default="", repr=False)
    timeout: float = 120


def chat_url(address: str) -> httpx.URL:
    url = route_url(address, "/chat/completions")
    if url is None:
        raise Misconfigured(Message("The judge's address must look like http://localhost:8000/v1."))
    if url.userinfo:
        raise Misconfigured(Message("Leave the user name and password out of the judge's address, and give a key."))
    return url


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
        self._last_guess: Dialect | None = None
        timeout = httpx.Timeout(endpoint.timeout, connect=min(endpoint.timeout, 10))
        headers = {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
        self._http = make_client(httpx.Client, self.url, timeout, headers)

    def complete(self, question: Question) -> Completion:
        search = _Search(self.dialect, question)
        while (reply := self._post(search.dialect.request(self.endpoint.model, question))).failure:
            self._raise_if_final(reply, question)
            search.move_on(reply)
        try:
            completion = read_completion(reply.text, self.endpoint.model, search.dialect.settings(question))
        except NOT_A_COMPLETION:
            problem = Message("The judge's server sent no chat completion: %(text)s", text=reply.excerpt)
            raise Unavailable(problem) from None
        self._remember(search)
        return completion

    def _remember(self, search: "_Search") -> None:
        """Keeps the dialect that worked. A guessed reply format or modality is kept only if it works twice in a row."""
        first, found = search.tried[0], search.dialect
        if search.too_long:  # That says nothing about other requests.
            found = replace(found, refused=first.refused)
        if search.guessed:
            same_way = (found.stream, found.audio_part) == (first.stream, first.audio_part)
            confirmed, self._last_guess = same_way and found == self._last_guess, found
            if not confirmed:
                found = replace(found, reply_format=first.reply_format, modalities=first.modalities)
        else:
            self._last_guess = None
        if found != first:  # Another thread may have learnt more meanwhile.
            self.dialect = found

    def _post(self, body: dict[str, Any]) -> ServerReply:
        # The time-out of httpx is for each read, and a busy server may send empty lines for many minutes.
        deadline = time.monotonic() + self.endpoint.timeout
        limit = MOST_STREAM_BYTES if body["stream"] else MOST_REPLY_BYTES
        received = bytearray()
        try:
            with self._http.stream("POST", self.url, json=body) as response:
                for chunk in response.iter_bytes():
                    received += chunk
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("past the deadline")
                    if len(received) > limit:
                        raise Rejected(Message("The judge's reply is longer than 2 MB."))
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            message = Message(
                "Cannot reach the judge at %(host)s (%(cause)s). Check its address, and that it is running.",
                host=self.url.netloc.decode(),
                cause=without_key(str(error), self.endpoint.key),
            )
            raise Unreachable(message) from None
        except httpx.TimeoutException:
            seconds = f"{self.endpoint.timeout:g}"
            raise Unavailable(Message("The judge did not answer within %(seconds)s s.", seconds=seconds)) from None
        except httpx.HTTPError:
            raise Unavailable(Message("The judge closed the connection without an answer.")) from None
        text = as_one_body(received.decode(errors="replace"))
        if len(text) > MOST_REPLY_BYTES:
            raise Rejected(Message("The judge's reply is longer than 2 MB."))
        return read_server_reply(response, text, self.endpoint.key)

    def _raise_if_final(self, reply: ServerReply, question: Question) -> None:
        """Raises ServiceError for the failures that no other wording of the request would avoid."""
        if reply.failure is Flagged or (reply.status == 403 and self._key_is_accepted()):
            raise Rejected(Message("The judge's server would not look at this reply: %(text)s", text=reply.excerpt))
        if reply.failure is Throttled:
            message = Message(
                "The judge asks for fewer requests (HTTP %(status)s): %(text)s", status=reply.status, text=reply.excerpt
            )
            raise Throttled(message, reply.retry_after)
        if reply.failure is WrongKey:
            # The server's own words are left out, since they often quote part of the key.
            message = Message("The judge refused the key (HTTP %(status)s). Check the key.", status=reply.status)
        elif reply.failure is NoCredit:
            message = Message("The judge's account has no credit left.")
        elif reply.names_unknown_model:
            message = Message("The judge's server has no model “%(model)s”. Check the name.", model=self.endpoint.model)
        elif reply.is_wrong_address:
            message = Message(
                "There is no chat endpoint at the judge's address (HTTP %(status)s). It usually ends in /v1.",
                status=reply.status,
            )
        elif reply.status == 400 and not question.has_audio and _asks_for_audio(reply):
            raise NeedsAudio(
                Message(
                    "The model answers only requests that hold audio. It can judge speech if audio is on in its "
                    "settings; choose another judge for the tasks that are judged on text."
                )
            )
        else:
            return
        raise Misconfigured(message)

    def _key_is_accepted(self) -> bool:
        """HTTP 403 may be about the key or about one input. A harmless request tells which, whatever the wording."""
        return self._post(self.dialect.request(self.endpoint.model, HARMLESS)).status not in (401, 403)


class _Search:
    """The search for a dialect in which the server takes one question."""

    def __init__(self, dialect: Dialect, question: Question) -> None:
        self.question, self.tried = question, [dialect]
        self.guessed = self.too_long = self._audio_refused = False
        self._named = dialect  # with the changes that the server asked for, and none of our guesses

    @property
    def dialect(self) -> Dialect:
        return self.tried[-1]

    def move_on(self, reply: ServerReply) -> None:
        """Raises ServiceError when nothing is left to try."""
        # llama.cpp answers 500 to what it does not support.
        following = self._after(reply) if reply.status in (400, 422, 500, 501) else None
        if following:
            self.tried.append(following)
            return
        if self._audio_refused and reply.status in (400, 422, 500, 501) and not self.too_long:
            raise Misconfigured(Message("The model does not take audio. Switch audio off in the judge's settings."))
        message = Message("The judge answered HTTP %(status)s: %(text)s", status=reply.status, text=reply.excerpt)
        if reply.failure is Unavailable and not TOO_LONG.search(reply.text):
            raise Unavailable(message, reply.retry_after)
        raise Rejected(message)

    def _after(self, reply: ServerReply) -> Dialect | None:
        dialect, question = self.dialect, self.question
        if TOO_LONG.search(reply.text):
            # vLLM counts the room for the reply against the context, and OpenAI refuses if thinking has used it up.
            self.too_long = True
            limited = dialect.token_limit in dialect.parameters(question)
            return replace(dialect, refused=dialect.refused | {dialect.token_limit}) if limited else None
        self._audio_refused = question.has_audio and bool(AUDIO_REFUSED.search(reply.text))
        named = dialect.after(reply.text, question)
        if named and named not in self.tried:
            changes = {name: value for name, value in vars(named).items() if value != getattr(dialect, name)}
            self._named = replace(self._named, **changes)
            return named
        if reply.status >= 500:
            return None
        self.guessed = True
        return next((guess for guess in self._named.guesses(question) if guess not in self.tried), None)


def _asks_for_audio(reply: ServerReply) -> bool:
    """OpenAI's audio models say so by this code. A gateway passes on only the words."""
    about_model = (reply.error.get("code"), reply.error.get("param")) == ("invalid_value", "model")
    return about_model or bool(AUDIO_NEEDED.search(reply.text))
