"""The connection to a model's server, and the errors that sort its failures."""

import json
import math
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache
from ipaddress import ip_address
from typing import Any, TypeVar

import httpx

from challenge.common.problems import InputError, Message
from challenge.common.text import storable_text

HttpClient = TypeVar("HttpClient", httpx.Client, httpx.AsyncClient)
LONGEST_WAIT_SECONDS = 3600
NETWORK_VARIABLES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
WRONG_KEY = re.compile(r"(incorrect|invalid|valid) api.key|api.key (is )?(not valid|invalid)", re.IGNORECASE)
NO_CREDIT = re.compile(r"insufficient.(quota|balance)", re.IGNORECASE)
UNKNOWN_MODEL = re.compile(
    r"model.{0,100}(not exist|not found)|(invalid|unknown|no such) model|model_not_found|supported api model names",
    re.IGNORECASE,
)
# DashScope gives its limit on tokens a minute the code of an empty account. Only this link tells them apart.
TOKEN_LIMIT = "error-code#token-limit"
# The marks of moderation by OpenRouter, OpenAI, Azure and DashScope.
FLAGGED = re.compile(r"flagged_input|requires moderation|content_policy|content_filter|data_inspection_failed")

_tls_context = cache(httpx.create_ssl_context)  # Reading the certificates costs more than most requests do.


class ServiceError(InputError):
    """A judge, a transcriber or a live system has failed. The subclass says whether another try can help."""

    def __init__(self, message: Message, retry_after: float | None = None) -> None:
        super().__init__(message.template, **message.params)
        self.retry_after = retry_after


class Misconfigured(ServiceError):
    """No request can succeed until a person acts."""


class WrongKey(Misconfigured):
    """The server refused the key."""


class NoCredit(Misconfigured):
    """The account has no credit left."""


class Rejected(ServiceError):
    """This request will never succeed as it stands, though others may."""


class Flagged(Rejected):
    """The server's moderation stopped this one input."""


class Unavailable(ServiceError):
    """The same request may succeed later."""


class Throttled(Unavailable):
    """The server works, and wants fewer requests."""


class Unreachable(Unavailable):
    """Nothing answers at the address."""


@dataclass(frozen=True)
class ServerReply:
    status: int
    text: str  # without the key
    retry_after: float | None = None

    @property
    def failure(self) -> type[ServiceError] | None:
        """The kind of error that this reply stands for, or None if it is a success."""
        if 200 <= self.status < 300:
            return None
        # This comes first, since the error quotes the input, which may hold any of the words below.
        if self.status in (400, 403) and FLAGGED.search(self.text):
            return Flagged
        if TOKEN_LIMIT in self.text:
            return Throttled
        if self.status in (401, 403) or (self.status == 400 and WRONG_KEY.search(self.text)):
            return WrongKey
        if self.status == 402 or NO_CREDIT.search(self.text):
            return NoCredit
        if self.status == 429:
            return Throttled
        return Unavailable if self.status in (408, 409, 425) or self.status >= 500 else Rejected

    @property
    def names_unknown_model(self) -> bool:
        return self.status in (400, 404, 422) and bool(UNKNOWN_MODEL.search(self.text))

    @property
    def is_wrong_address(self) -> bool:
        return self.status in (404, 405) or 300 <= self.status < 400

    @property
    def error(self) -> dict[str, Any]:
        """The body's "error" object. It is empty if there is none."""
        try:
            error = json.loads(self.text)["error"]
        except (ValueError, LookupError, TypeError, RecursionError):
            return {}
        return as_error(error)

    @property
    def excerpt(self) -> str:
        """The server's own words, short enough for a message."""
        words = self.error.get("message")
        text = words if words and isinstance(words, str) and not self.error.get("metadata") else self.text
        return storable_text(" ".join(text[:2000].split())[:300])


def route_url(address: str, route: str) -> httpx.URL | None:
    """Accepts a server's address, its API root or the full route, as people copy any of the three."""
    try:
        url = httpx.URL(address.strip())
    except httpx.InvalidURL:
        return None
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
        return None
    root = url.path.rstrip("/").removesuffix(route) if url.path.strip("/") else "/v1"
    return url.copy_with(path=root + route)


def make_client(
    kind: type[HttpClient], url: httpx.URL, timeout: httpx.Timeout, headers: Mapping[str, str] | None = None
) -> HttpClient:
    """A client for many requests at once, which uses the environment's proxy. Raises Misconfigured."""
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=None)
    trusting = may_use_proxy(url)
    try:
        tls = _tls_context(trust_env=trusting)
        return kind(headers=headers, timeout=timeout, limits=limits, trust_env=trusting, verify=tls)
    except (ValueError, ImportError, httpx.InvalidURL):
        # The error's own words would show the proxy's address, which may hold a password.
        variables = ", ".join(sorted(name for name in os.environ if name.upper() in NETWORK_VARIABLES))
        message = Message(
            "The proxy settings in the environment cannot be used. Check %(variables)s: "
            "a proxy's address begins with http://, https://, socks5:// or socks5h://.",
            variables=variables or "HTTPS_PROXY",
        )
        raise Misconfigured(message) from None


def may_use_proxy(url: httpx.URL) -> bool:
    """False for this machine's own addresses, which a proxy cannot reach."""
    try:
        address = ip_address(url.host)
    except ValueError:
        return url.host != "localhost"
    return not (address.is_loopback or address.is_unspecified)


def read_server_reply(response: httpx.Response, text: str, key: str) -> ServerReply:
    """A gateway that has sent HTTP 200 already reports a failure in the body. That code then counts as the status."""
    retry_after = read_retry_after(response.headers.get("Retry-After", ""))
    reply = ServerReply(response.status_code, without_key(text, key), retry_after)
    if response.is_success and reply.error:
        return ServerReply(_status_of(reply.error), reply.text, retry_after)
    return reply


def as_error(value: object) -> dict[str, Any]:
    """The error object in a reply, or an empty one. Some gateways put a blank error or code 0 in every answer."""
    error = value if isinstance(value, dict) else {"message": value}
    return error if any(error.values()) and error.get("code") not in (0, 200) else {}


def without_key(text: str, key: str) -> str:
    # Local servers are given placeholders such as "x" or "none", which are no secret and occur in any text.
    return text.replace(key, "[key]") if len(key) >= 8 else text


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


def _status_of(error: Mapping[str, Any]) -> int:
    code = str(error.get("code"))
    if re.fullmatch(r"[45]\d\d", code):
        return int(code)
    kind = f"{code} {error.get('type')}"
    return 429 if "rate_limit" in kind else 400 if "invalid" in kind or FLAGGED.search(kind) else 502
