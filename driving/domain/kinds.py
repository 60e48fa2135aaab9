"""The kinds of system as people choose among them."""

from dataclasses import dataclass

from challenge.common.problems import Message


@dataclass(frozen=True)
class Kind:
    title: Message
    description: Message
    example: str = ""  # of an address
    fields: tuple[str, ...] = ()  # the settings that it reads, beside those that every kind has


_PROMPTED = ("model", "voice", "instructions")
KINDS = {
    "chat": Kind(
        Message("Chat with audio"),
        Message("A chat endpoint that hears and speaks: OpenAI, vllm-omni or DashScope."),
        "http://localhost:8000/v1",
        _PROMPTED,
    ),
    "realtime": Kind(
        Message("Realtime"),
        Message("The Realtime protocol over a WebSocket: OpenAI, DashScope or a compatible server."),
        "wss://api.openai.com/v1/realtime",
        (*_PROMPTED, "turn_detection", "max_lateness"),
    ),
    "openai-live": Kind(
        Message("OpenAI Live"),
        Message("OpenAI's sessions that listen and speak all the time."),
        "wss://api.openai.com/v1/live/sessions",
        (*_PROMPTED, "turn_detection", "max_lateness"),
    ),
    "gemini-live": Kind(
        Message("Gemini Live"),
        Message("Google's protocol for live audio."),
        "wss://generativelanguage.googleapis.com",
        (*_PROMPTED, "turn_detection", "max_lateness"),
    ),
    "moshi": Kind(
        Message("Moshi"),
        Message("Kyutai's server. It takes one session at a time."),
        "ws://localhost:8998",
        ("max_lateness",),
    ),
    "cascade": Kind(
        Message("Cascade"),
        Message("A transcriber, a chat model and a speech model, one after the other."),
        "http://localhost:8000/v1",
        (*_PROMPTED, "transcriber_key", "speech_key"),
    ),
    "command": Kind(Message("Command"), Message("A program or container on the worker's machine.")),
}
