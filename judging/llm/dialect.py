"""OpenAI-compatible servers differ in what they accept. A dialect is one way to word a request, and its fall-backs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from challenge.services.completions import audio_part

REPLY_FORMATS = ("json_schema", "json_object", "text")
AUDIO_FORMS = ("input_audio", "data_url", "audio_url")
ABOUT_STREAM = re.compile(r"\bstream(ing)?\b", re.IGNORECASE)
ABOUT_FORMAT = re.compile(r"response.?format|json.?schema|json.?object|grammar|guided|structured", re.IGNORECASE)
ABOUT_SYSTEM_ROLE = re.compile(r"system (role|message|prompt)|'system'|roles must alternate", re.IGNORECASE)
AUDIO_REFUSED = re.compile(
    r"input_audio|audio_url|multimodal|at most 0 audio|audio.{0,40}(not supported|unsupported)|not support.{0,40}audio"
    r"|either text or image|unsupported content|invalid message format",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Question:
    """`parts` holds text, and WAV files as bytes, in the order that the model should meet them."""

    instructions: str  # the system message; without any, none is sent
    parts: tuple[str | bytes, ...]
    schema: dict[str, Any] | None  # None leaves the reply's form to the model
    parameters: dict[str, Any] = field(default_factory=dict)

    @property
    def has_audio(self) -> bool:
        return any(isinstance(part, bytes) for part in self.parts)


@dataclass(frozen=True)
class Dialect:
    reply_format: str = "json_schema"
    audio_part: str = "input_audio"
    token_limit: str = "max_tokens"
    system_role: bool = True
    refused: frozenset[str] = frozenset()
    modalities: bool = True  # asks for text only, as a model that can speak may otherwise read its verdict aloud
    stream: bool = False

    def settings(self, question: Question) -> dict[str, Any]:
        """What a verdict records of the request."""
        return {**self.parameters(question), "response_format": self._formats(question)[0]}

    def parameters(self, question: Question) -> dict[str, Any]:
        named = {
            self.token_limit if name == "max_tokens" else name: value for name, value in question.parameters.items()
        }
        return {name: value for name, value in named.items() if name not in self.refused}

    def request(self, model: str, question: Question) -> dict[str, Any]:
        body: dict[str, Any] = {"modalities": ["text"]} if self.modalities else {}
        if self.stream and "stream_options" not in self.refused:
            body["stream_options"] = {"include_usage": True}
        body |= {
            **self.parameters(question),
            "model": model,
            "messages": self._messages(question),
            "stream": self.stream,
        }
        reply_format = self._formats(question)[0]
        if reply_format == "json_schema":
            schema = {"name": "verdict", "strict": True, "schema": question.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif reply_format == "json_object":
            body["response_format"] = {"type": "json_object"}
        return body

    def after(self, complaint: str, question: Question) -> "Dialect | None":
        """The dialect that avoids what the server named, if it named anything that we can do without."""
        if "max_completion_tokens" in complaint and self.token_limit == "max_tokens" and "nsupported" in complaint:
            return replace(self, token_limit="max_completion_tokens")
        if ABOUT_FORMAT.search(complaint) and (plainer := self._formats(question)[1:]):
            return replace(self, reply_format=plainer[0])
        if not self.stream and ABOUT_STREAM.search(complaint):
            return replace(self, stream=True)
        if self.modalities and re.search(r"\bmodalities\b", complaint):
            return replace(self, modalities=False)
        if question.has_audio and AUDIO_REFUSED.search(complaint):
            others = AUDIO_FORMS[AUDIO_FORMS.index(self.audio_part) + 1 :]
            return replace(self, audio_part=others[0]) if others else None
        if self.system_role and question.instructions and ABOUT_SYSTEM_ROLE.search(complaint):
            return replace(self, system_role=False)
        optional = {*self.parameters(question), *(["stream_options"] if self.stream else [])} - self.refused
        named = {name for name in optional if re.search(rf"\b{re.escape(name)}\b", complaint)}
        return replace(self, refused=self.refused | named) if named else None

    def guesses(self, question: Question) -> Iterator["Dialect"]:
        """What to try when a refusal names nothing that we know, the smallest change first."""
        formats = self._formats(question) if question.schema is not None else (self.reply_format,)
        for modalities in (True, False) if self.modalities else (False,):
            for reply_format in formats:
                yield replace(self, reply_format=reply_format, modalities=modalities)
        # Not "audio_url": a server that skips the parts it does not know would judge without listening.
        for form in AUDIO_FORMS[:2] if question.has_audio else (self.audio_part,):
            for stream in (True, False):
                yield replace(self, reply_format=formats[-1], modalities=False, audio_part=form, stream=stream)

    def _formats(self, question: Question) -> tuple[str, ...]:
        """The format to ask for, then the plainer ones."""
        return REPLY_FORMATS[REPLY_FORMATS.index("text" if question.schema is None else self.reply_format) :]

    def _messages(self, question: Question) -> list[dict[str, Any]]:
        instructions = [question.instructions] if question.instructions else []
        parts = question.parts if self.system_role else (*instructions, *question.parts)
        content = [self._part(part) for part in parts] if question.has_audio else "\n\n".join(map(str, parts))
        system = [{"role": "system", "content": text} for text in instructions if self.system_role]
        return [*system, {"role": "user", "content": content}]

    def _part(self, part: str | bytes) -> dict[str, Any]:
        return {"type": "text", "text": part} if isinstance(part, str) else audio_part(part, self.audio_part)
