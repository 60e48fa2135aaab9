"""Transcription by a server that speaks OpenAI's `/audio/transcriptions`."""

import io
from functools import cache

import httpx
import soundfile
from pydantic import AliasChoices, BaseModel, Field, FiniteFloat, ValidationError

from challenge.problems import Message
from judging.llm.client import may_use_proxy
from judging.maths.timing import Word
from judging.speech.errors import TranscriberBusyError, TranscriberUnusableError
from judging.speech.resampling import RATE, Samples

ROUTE = "/audio/transcriptions"
TIMEOUT = httpx.Timeout(120, connect=10)
PASSING_FAULTS = (408, 409, 429)


class _Timed(BaseModel):
    text: str = Field(validation_alias=AliasChoices("word", "text"))
    start: FiniteFloat | None = None
    end: FiniteFloat | None = None
    words: list["_Timed"] | None = None


class _Transcription(BaseModel):
    text: str
    words: list[_Timed] | None = None
    segments: list[_Timed] | None = None

    def finest_parts(self) -> list[_Timed]:
        """Servers put words at the top, or inside segments, or have segments only."""
        return self.words or [part for segment in self.segments or [] for part in segment.words or [segment]]


@cache
def _client(url: str) -> httpx.Client:
    return httpx.Client(timeout=TIMEOUT, trust_env=may_use_proxy(httpx.URL(url)))


def recognise(url: str, model: str, key: str, samples: Samples, language: str) -> list[Word]:
    reply = _post(url.rstrip("/").removesuffix(ROUTE) + ROUTE, model, key, samples, language)
    try:
        transcription = _Transcription.model_validate_json(reply.content)
    except ValidationError:
        raise TranscriberUnusableError(
            Message("The transcription server's answer is not a transcript. Its address usually ends in /v1.")
        ) from None
    parts = transcription.finest_parts()
    if transcription.text.strip() and all(part.start is None for part in parts):
        raise TranscriberUnusableError(
            Message("The model %(model)s gives no word times. Choose one that supports verbose_json.", model=model)
        )
    words: list[Word] = []
    for part in parts:
        # Aligners leave numerals without times.
        start = part.start if part.start is not None else words[-1].end if words else 0.0
        words.append(Word(part.text, start, start if part.end is None else part.end))
    return words


def _post(url: str, model: str, key: str, samples: Samples, language: str) -> httpx.Response:
    audio = io.BytesIO()
    soundfile.write(audio, samples.clip(-1, 1), RATE, format="WAV", subtype="PCM_16")
    form = {"model": model, "language": language, "temperature": "0", "response_format": "verbose_json"}
    try:
        reply = _client(url).post(
            url,
            data={**form, "timestamp_granularities[]": "word"},
            files={"file": ("speech.wav", audio.getvalue(), "audio/wav")},
            headers={"Authorization": f"Bearer {key}"} if key else {},
        )
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.LocalProtocolError, UnicodeError):
        raise TranscriberUnusableError(Message("The transcription server's address or key is malformed.")) from None
    except httpx.HTTPError as error:
        raise TranscriberBusyError(
            Message("The transcription server cannot be reached (%(cause)s).", cause=type(error).__name__)
        ) from None
    if reply.is_success:
        return reply
    if reply.status_code in (401, 403):  # such an answer may quote part of the key
        raise TranscriberUnusableError(Message("The transcription server refused the key."))
    detail = (reply.text.replace(key, "***") if key else reply.text)[:300]
    if reply.is_server_error or reply.status_code in PASSING_FAULTS:
        raise TranscriberBusyError(
            Message(
                "The transcription server is failing with HTTP %(status)s: %(detail)s",
                status=reply.status_code,
                detail=detail,
            )
        )
    raise TranscriberUnusableError(
        Message(
            "The transcription server answered HTTP %(status)s: %(detail)s", status=reply.status_code, detail=detail
        )
    )
