"""OpenAI-compatible servers differ in what they accept. A dialect is one way to word a request, and its fall-backs."""

import base64
import re
from dataclasses import dataclass, field, replace
from typing import Any

REPLY_FORMATS = ("json_schema", "json_object", "text")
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

    instructions: str
    parts: tuple[str | bytes, ...]
    schema: dict[str, Any]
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

    def parameters(self, question: Question) -> dict[str, Any]:
        named = {
            self.token_limit if name == "max_tokens" else name: value for name, value in question.parameters.items()
        }
        return {name: value for name, value in named.items() if name not in self.refused}

    def request(self, model: str, question: Question) -> dict[str, Any]:
        body = {**self.parameters(question), "model": model, "messages": self._messages(question), "stream": False}
        if self.reply_format == "json_schema":
            schema = {"name": "verdict", "strict": True, "schema": question.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif self.reply_format == "json_object":
            body["response_format"] = {"type": "json_object"}
        return body

    def after(self, complaint: str, question: Question) -> "Dialect | None":
        """The dialect that avoids what the server named, if it named anything that we can do without."""
        if "max_completion_tokens" in complaint and self.token_limit == "max_tokens" and "nsupported" in complaint:
            return replace(self, token_limit="max_completion_tokens")
        if ABOUT_FORMAT.search(complaint) and (plainer := self.plainer()):
            return plainer
        if question.has_audio and AUDIO_REFUSED.search(complaint):
            return replace(self, audio_part="audio_url") if self.audio_part == "input_audio" else None
        if self.system_role and ABOUT_SYSTEM_ROLE.search(complaint):
            return replace(self, system_role=False)
        named = {name for name in self.parameters(question) if re.search(rf"\b{re.escape(name)}\b", complaint)}
        return replace(self, refused=self.refused | named) if named else None

    def plainer(self) -> "Dialect | None":
        following = REPLY_FORMATS[REPLY_FORMATS.index(self.reply_format) + 1 :]
        return replace(self, reply_format=following[0]) if following else None

    def _messages(self, question: Question) -> list[dict[str, Any]]:
        parts = question.parts if self.system_role else (question.instructions, *question.parts)
        content = [self._part(part) for part in parts] if question.has_audio else "\n\n".join(map(str, parts))
        system = [{"role": "system", "content": question.instructions}] if self.system_role else []
        return [*system, {"role": "user", "content": content}]

    def _part(self, part: str | bytes) -> dict[str, Any]:
        if isinstance(part, str):
            return {"type": "text", "text": part}
        encoded = base64.b64encode(part).decode()
        if self.audio_part == "audio_url":
            return {"type": "audio_url", "audio_url": {"url": f"data:audio/wav;base64,{encoded}"}}
        return {"type": "input_audio", "input_audio": {"data": encoded, "format": "wav"}}
