"""Transcription by a server that speaks OpenAI's `/audio/transcriptions`, whatever part of it the server knows."""

import io
from collections.abc import Iterator
from functools import cache

import httpx
import soundfile
from pydantic import AliasChoices, BaseModel, Field, FiniteFloat, ValidationError

from challenge.common.encrypted_keys import refuse_encrypted
from challenge.common.problems import InputError, Message
from challenge.services.http import (
    Misconfigured,
    Rejected,
    ServerReply,
    ServiceError,
    Unavailable,
    Unreachable,
    WrongKey,
    make_client,
    read_server_reply,
)
from judging.maths.phrases import spread_phrase
from judging.maths.timing import Word
from judging.speech.resampling import RATE, Samples

ROUTE = "/audio/transcriptions"
TIMEOUT = httpx.Timeout(120, connect=10)
# For a server that insists on a name where the user gave none. Many take this one for the model that they have.
CUSTOMARY_MODEL = "whisper-1"

Form = dict[str, str]


class _Timed(BaseModel):
    text: str = Field(validation_alias=AliasChoices("word", "text"))
    start: FiniteFloat | None = None
    end: FiniteFloat | None = None
    words: list["_Timed"] | None = None

    @property
    def has_word_times(self) -> bool:
        return any(word.start is not None for word in self.words or [])


class _Transcription(_Timed):
    segments: list[_Timed] | None = None

    @property
    def is_timed(self) -> bool:
        return any(part.has_word_times for part in [self, *(self.segments or [])])


class Server:
    """One model at one address, for one language. It remembers what the server turned out to accept and to give."""

    def __init__(self, url: str, model: str, language: str) -> None:
        self._url, self._model = url.rstrip("/").removesuffix(ROUTE) + ROUTE, model
        self._forms = list(_forms(model, language))
        self._accepted = self._forms[0]
        self._gave_times = self._gave_text = False

    @property
    def gives_word_times(self) -> bool:
        """False only if the server has given text, and has never given word times."""
        return self._gave_times or not self._gave_text

    def recognise(self, samples: Samples, key: str) -> list[Word]:
        try:
            transcription = _Transcription.model_validate_json(self._ask(samples, key).text)
        except ValidationError:
            raise Misconfigured(
                Message("The transcription server's answer is not a transcript. Its address usually ends in /v1.")
            ) from None
        words = _read_words(transcription, len(samples) / RATE)
        if transcription.is_timed:
            self._gave_times = True
        if words:
            self._gave_text = True
        return words

    def _ask(self, samples: Samples, key: str) -> ServerReply:
        """Servers word their refusals in many ways, so each form is tried, whatever the words."""
        audio = io.BytesIO()
        soundfile.write(audio, samples.clip(-1, 1), RATE, format="WAV", subtype="PCM_16")
        refusals = []
        for form in sorted(self._forms, key=lambda form: form is not self._accepted):
            reply = _post(self._url, form, audio.getvalue(), key)
            if reply.failure is None:
                self._accepted = form
                return reply
            # Some servers crash on a request that names no model.
            if reply.failure is not Rejected and (reply.status != 500 or "model" in form):
                raise _error_of(reply)
            refusals.append(reply)
        # A server that gives no times refuses the first form whatever else is wrong.
        error = _error_of(refusals[-1] if "verbose_json" in refusals[0].text else refusals[0])
        if self._model:
            raise error
        raise Misconfigured(Message("No model is named: set HUMDIAL_ASR_MODEL. %(cause)s", cause=error.message))


@cache
def find_server(url: str, model: str, language: str) -> Server:
    return Server(url, model, language)


def _forms(model: str, language: str) -> Iterator[Form]:
    """The form fields to try, the best first. Servers differ in what they call the field for the language."""
    for named in [{"model": model}] if model else [{}, {"model": CUSTOMARY_MODEL}]:
        timed = {"response_format": "verbose_json", "timestamp_granularities[]": "word"}
        yield {**named, **timed, "language": language, "temperature": "0"}
        plain = {**named, "response_format": "json"}
        yield {**plain, "language": language, "languages[]": language, "temperature": "0"}
        yield {**plain, "language": language, "temperature": "0"}
        yield {**plain, "languages[]": language}


def _read_words(transcription: _Transcription, seconds: float) -> list[Word]:
    """Servers put words at the top, or inside segments, or have segments only, or only the text."""
    segments = [segment for segment in transcription.segments or [] if segment.text.strip() or segment.words]
    if transcription.has_word_times:
        parts = transcription.words or []
    elif transcription.is_timed:
        parts = [part for segment in segments for part in segment.words or [segment]]
    elif segments and all(_lies_within(segment, seconds) for segment in segments):
        parts = [each.model_copy(update={"end": min(each.end or 0, seconds)}) for each in segments]
    else:
        parts = [_Timed(text=transcription.text, start=0, end=seconds)] if transcription.text.strip() else []
    words: list[Word] = []
    for part in parts:
        # Aligners leave numerals without times.
        start = part.start if part.start is not None else words[-1].end if words else 0.0
        words += spread_phrase(Word(part.text, start, start if part.end is None else part.end))
    return words


def _lies_within(segment: _Timed, seconds: float) -> bool:
    """Whether the segment has real times. Servers that know none give zeros."""
    return segment.start is not None and 0 <= segment.start < min(segment.end or 0, seconds)


@cache
def _client(url: str) -> httpx.Client:
    return make_client(httpx.Client, httpx.URL(url), TIMEOUT)


def _post(url: str, form: Form, wav: bytes, key: str) -> ServerReply:
    try:
        refuse_encrypted(key)
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        response = _client(url).post(url, data=form, files={"file": ("speech.wav", wav, "audio/wav")}, headers=headers)
    except InputError as error:  # of the stored key or of the proxy
        raise Misconfigured(error.message) from None
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.LocalProtocolError, UnicodeError):
        raise Misconfigured(Message("The transcription server's address or key is malformed.")) from None
    except httpx.HTTPError as error:
        raise Unreachable(
            Message("The transcription server cannot be reached (%(cause)s).", cause=type(error).__name__)
        ) from None
    reply = read_server_reply(response, response.text, key)
    # A placeholder for a key may be a word that was spoken, and is hidden only in errors.
    return reply if reply.failure else ServerReply(reply.status, response.text)


def _error_of(reply: ServerReply) -> ServiceError:
    """Requests differ only in their audio, so a failure that will not pass is put down to the settings."""
    details = {"status": reply.status, "detail": reply.excerpt}
    if reply.failure is WrongKey:  # The server's own words may quote part of the key.
        return WrongKey(Message("The transcription server refused the key."))
    if reply.failure and issubclass(reply.failure, Unavailable):
        message = Message("The transcription server is failing with HTTP %(status)s: %(detail)s", **details)
        return reply.failure(message, reply.retry_after)
    return Misconfigured(Message("The transcription server answered HTTP %(status)s: %(detail)s", **details))
