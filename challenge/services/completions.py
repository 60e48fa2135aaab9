"""Chat completions: audio in a request, and reading a reply, whether it came whole or as a stream of events."""

import base64
import json
import re
from dataclasses import dataclass
from typing import Any

from challenge.common.text import storable_text
from challenge.services.http import as_error

_EVENT = re.compile(r"^data:(.*)$", re.MULTILINE)
_STREAM_BEGINS = re.compile(r"\s*(data|event|id|retry)?:")
_TEXTS = ("content", "refusal", "reasoning_content", "reasoning")
THINKING_ENDS = re.compile(r"</think(?:ing)?>|<\|channel\|>final", re.IGNORECASE)
THINKING_BEGINS = re.compile(r"\s*<think(?:ing)?>", re.IGNORECASE)
NOT_A_COMPLETION = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


@dataclass(frozen=True)
class Completion:
    text: str
    thinking: str
    cut_off: bool
    model: str
    prompt_tokens: int
    completion_tokens: int
    settings: dict[str, Any]  # as sent, after any fall-back


def audio_part(wav: bytes, form: str = "input_audio") -> dict[str, Any]:
    """A message's part that holds audio, in the form "input_audio", "data_url" or "audio_url"."""
    encoded = base64.b64encode(wav).decode()
    if form == "audio_url":
        return {"type": "audio_url", "audio_url": {"url": f"data:audio/wav;base64,{encoded}"}}
    data = f"data:;base64,{encoded}" if form == "data_url" else encoded
    return {"type": "input_audio", "input_audio": {"data": data, "format": "wav"}}


def after_thinking(text: str) -> str:
    answer = THINKING_ENDS.split(text)[-1]
    return "" if THINKING_BEGINS.match(answer) else answer


def is_stream(text: str) -> bool:
    return bool(_STREAM_BEGINS.match(text))


def stream_events(stream: str) -> list[str]:
    return [event for line in _EVENT.findall(stream) if (event := line.strip())]


def as_one_body(text: str) -> str:
    """The body that the same answer would have without streaming, and with any failure at its top.

    A failure after the first words makes all of them worthless, since they may be a draft.
    """
    try:
        body = _join_events(text) if is_stream(text) else json.loads(text)
        for choice in body.get("choices") or ():
            if as_error(choice.get("error")) or choice.get("finish_reason") in ("error", "content_filter"):
                reason = choice.get("finish_reason")
                return json.dumps({"error": as_error(choice.get("error")) or {"code": reason}}, ensure_ascii=False)
        return json.dumps(body, ensure_ascii=False)
    except NOT_A_COMPLETION:
        return text


def read_completion(text: str, model: str, settings: dict[str, Any]) -> Completion:
    """Reads a chat completion's body. Raises one of NOT_A_COMPLETION if it is none."""
    body = json.loads(text)
    # A model that also speaks may put its speech in a choice of its own.
    choice = next((each for each in body["choices"] if each["message"].get("content")), body["choices"][0])
    message, usage = choice["message"], body.get("usage") or {}
    return Completion(
        text=_text_of(message.get("content")) or _text_of(message.get("refusal")),
        thinking=_text_of(message.get("reasoning_content") or message.get("reasoning")),
        cut_off=choice.get("finish_reason") == "length",
        model=storable_text(str(body.get("model") or model))[:200],
        prompt_tokens=_count(usage.get("prompt_tokens")),
        completion_tokens=_count(usage.get("completion_tokens")),
        settings=settings,
    )


def _join_events(stream: str) -> dict[str, Any]:
    body: dict[str, Any] = {}
    texts: dict[str, list[str]] = {name: [] for name in _TEXTS}
    ending: dict[str, Any] = {}
    events = stream_events(stream)
    for event in (json.loads(event) for event in events if event != "[DONE]"):
        if as_error(event.get("error")):
            return {"error": event["error"]}
        body |= {name: event[name] for name in ("model", "usage") if event.get(name)}
        # vllm-omni streams speech as `content` too, and marks the event.
        choices = event.get("choices") if event.get("modality") != "audio" else None
        for choice in choices or ():
            if choice.get("index", 0) == 0:
                ending |= {name: choice[name] for name in ("finish_reason", "error") if choice.get(name)}
                for name, parts in texts.items():
                    parts.append(_text_of((choice.get("delta") or {}).get(name)))
    if not ending and "[DONE]" not in events:
        return {"error": {"message": "The stream ended early."}}
    return {**body, "choices": [{"message": {name: "".join(parts) for name, parts in texts.items()}, **ending}]}


def _text_of(content: object) -> str:
    if isinstance(content, list):
        content = "".join(part.get("text", "") for part in content if part.get("type") == "text")
    return storable_text(content) if isinstance(content, str) else ""


def _count(tokens: object) -> int:
    return tokens if isinstance(tokens, int) and 0 <= tokens < 2**31 else 0
