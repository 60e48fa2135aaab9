"""A loopback stand-in for chat with audio and for a cascade. It understands nothing, and its speech is a tone.

with StandInChat(dialect="dashscope") as server:     # or: python -m benchmarks.harness.stand_in_chat --port 8002
    server.faults += ["429", "drop"]                 # one fault for each of the next requests

It follows each service's documents and SDK. No real service was called to check it.
"""

import argparse
import base64
import email.parser
import email.policy
import json
import struct
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from benchmarks.harness.loopback import LoopbackServer, QuietHandler
from driving.interfaces.speech import Speech

Json = dict[str, Any]
DIALECTS = ("openai", "vllm-omni", "dashscope")
PIECE_BYTES = 4000  # not a multiple of 3, so each piece's base64 is padded


@dataclass
class Request:
    route: str
    body: Json  # a form's file is under "file", and its name under "filename"
    key: str
    at: float


def tone(rate: int, seconds: float = 0.3) -> Speech:
    return Speech((0.3 * np.sin(np.arange(round(seconds * rate)) * 2 * np.pi * 440 / rate)).astype(np.float32), rate)


def count_turns(messages: list[Json]) -> str:
    return f"This is simulated reply number {sum(each['role'] == 'user' for each in messages)}."


class StandInChat:
    """
    words:   function (messages) -> the reply's text
    faults:  queue, each used once: "" for none, an HTTP status such as "429", "drop" (hangs up half-way), "unfinished"
             (ends a stream early, in good order), "hang", "html", "mute" (no speech), "length", "flagged"
    most:    requests at once, past which it answers 429
    """

    model = "stand-in"

    def __init__(
        self,
        *,
        dialect: str = "openai",
        key: str = "",
        words: Callable[[list[Json]], str] = count_turns,
        delay: float = 0,
        most: int = 1000,
        port: int = 0,
    ) -> None:
        self.dialect, self.key, self.words, self.delay, self.most = dialect, key, words, delay, most
        self.rate = 44_100 if dialect == "vllm-omni" else 24_000
        self.retry_after = "0"
        self.faults: deque[str] = deque()
        self.requests: list[Request] = []
        self.sent: list[Json] = []  # each completion, or chunk of one
        self.in_flight = self.most_in_flight = 0
        self.lock, self.closing = threading.Lock(), threading.Event()
        self._server = LoopbackServer(self, _Handler, port)
        self.url = self._server.url

    def __enter__(self) -> Self:
        self._server.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.closing.set()
        self._server.stop()

    def transcribe(self, wav: bytes) -> str:
        return f"Simulated words of {len(wav)} bytes."

    def speak(self, text: str) -> Speech:
        return tone(22_050)

    def objection(self, request: Json) -> str | None:
        parts = [part for each in request["messages"] if isinstance(each["content"], list) for part in each["content"]]
        as_urls = {part["input_audio"]["data"].startswith("data:;base64,") for part in parts if "input_audio" in part}
        audio = request.get("audio", {})
        if as_urls - {self.dialect == "dashscope"}:
            return "The audio cannot be decoded."
        if (
            self.dialect == "dashscope"
            and as_urls
            and not (request.get("stream") and audio.get("format", "wav") == "wav")
        ):
            return "This model only streams, and only in the format wav."
        if self.dialect == "openai" and audio and "voice" not in audio:
            return "Missing required parameter: 'audio.voice'."
        if self.dialect != "dashscope" and audio and request.get("stream") and audio["format"] != "pcm16":
            return "A stream takes only pcm16."
        return None

    def completion(self, request: Json, text: str, speech: Speech | None, finish: str) -> Json:
        choices: list[Json] = [{"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": text}}]
        if speech:
            audio = {"id": "audio_1", "data": _encoded(speech.wav()), "expires_at": 0, "transcript": ""}
            if self.dialect == "openai":
                choices[0]["message"] |= {"content": None, "audio": audio | {"transcript": text}}
            else:
                choices.append({"index": 1, "finish_reason": "stop", "message": {"role": "assistant", "audio": audio}})
        return self._body("chat.completion", choices, usage=_usage(request))

    def chunks(self, request: Json, text: str, speech: Speech | None, finish: str) -> list[Json]:
        def chunk(delta: Json, choice: Json | None = None, **more: Any) -> Json:
            return self._body("chat.completion.chunk", [{"index": 0, "delta": delta, **(choice or {})}], **more)

        pcm, halves = speech.pcm() if speech else b"", [text[: len(text) // 2], text[len(text) // 2 :]]
        pieces = [_encoded(pcm[start : start + PIECE_BYTES]) for start in range(0, len(pcm), PIECE_BYTES)]
        ending = chunk({}, {"finish_reason": finish})
        if self.dialect == "vllm-omni":
            rate = {"audio_metadata": {"sample_rate_hz": self.rate}}
            chunks = [*(chunk({"content": half}, modality="text") for half in halves), ending]
            chunks += [chunk({"content": piece}, rate, modality="audio") for piece in pieces]
        else:
            as_transcript = self.dialect == "openai" and speech
            chunks = [chunk({"audio": {"transcript": half}} if as_transcript else {"content": half}) for half in halves]
            chunks += [chunk({"audio": {"data": piece}}) for piece in pieces]
            chunks.append(chunk({"audio": {"expires_at": 0}}) if as_transcript and finish == "stop" else ending)
        return [*chunks, self._body("chat.completion.chunk", [], usage=_usage(request))]

    def _body(self, kind: str, choices: list[Json], **more: Any) -> Json:
        self.sent.append(
            body := {"id": "1", "object": kind, "created": 0, "model": self.model, "choices": choices, **more}
        )
        return body


def _encoded(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _usage(request: Json) -> Json:
    heard = 100 * len(request["messages"])
    return {"prompt_tokens": heard, "completion_tokens": 20, "total_tokens": heard + 20}


class _Handler(QuietHandler):
    server: LoopbackServer[StandInChat]
    fault = ""

    def do_POST(self) -> None:
        chat = self.server.stand_in
        key = self.headers.get("Authorization", "").removeprefix("Bearer ")
        request = Request(self.path.removeprefix("/v1"), self._read(), key, time.monotonic())
        with chat.lock:
            chat.requests.append(request)
            chat.in_flight += 1
            chat.most_in_flight = max(chat.most_in_flight, chat.in_flight)
            self.fault = chat.faults.popleft() if chat.faults else "429" if chat.in_flight > chat.most else ""
        chat.closing.wait(None if self.fault == "hang" else 0 if self.fault else chat.delay)
        with chat.lock:
            chat.in_flight -= 1
        self._answer(request)

    def _read(self) -> Json:
        data, kind = self.rfile.read(int(self.headers["Content-Length"])), self.headers["Content-Type"]
        if not kind.startswith("multipart/"):
            return dict(json.loads(data))
        form = email.parser.BytesParser(policy=email.policy.HTTP).parsebytes(
            f"Content-Type: {kind}\n\n".encode() + data
        )
        fields: Json = {}
        for part in form.iter_parts():
            value: Any = part.get_payload(decode=True)
            name = str(part.get_param("name", header="content-disposition"))
            fields |= {name: value, "filename": part.get_filename()} if part.get_filename() else {name: value.decode()}
        return fields

    def _answer(self, request: Request) -> None:
        chat, body = self.server.stand_in, request.body
        if chat.key and request.key != chat.key:
            self._refuse(401, f"Incorrect API key provided: {request.key}")
        elif self.fault.isdigit():
            self._refuse(int(self.fault), f"The stand-in was told to fail for {request.key or 'you'}.")
        elif self.fault == "flagged":
            self._refuse(400, "data_inspection_failed")
        elif self.fault == "html":
            self._send(b"<html>Please sign in to the network</html>")
        elif body.get("model") != chat.model:
            self._refuse(404, f"The model `{body.get('model')}` does not exist.")
        elif request.route == "/audio/transcriptions":
            self._send(json.dumps({"text": chat.transcribe(body["file"])}).encode())
        elif request.route == "/audio/speech":
            wav = chat.speak(body["input"]).wav()  # with the lengths of 0 that a server writes when it streams
            self._send(wav[:4] + struct.pack("<I", 0) + wav[8:40] + struct.pack("<I", 0) + wav[44:])
        elif request.route != "/chat/completions":
            self._refuse(404, "404 page not found")
        elif objection := chat.objection(body):
            self._refuse(400, objection)
        else:
            self._complete(body)

    def _complete(self, request: Json) -> None:
        chat = self.server.stand_in
        speech = tone(chat.rate) if "audio" in request.get("modalities", []) and self.fault != "mute" else None
        answer = request, chat.words(request["messages"]), speech, "length" if self.fault == "length" else "stop"
        if not request.get("stream"):
            return self._send(json.dumps(chat.completion(*answer)).encode())
        events = [*map(json.dumps, chat.chunks(*answer)), "[DONE]"]
        events = events[:-4] if self.fault == "unfinished" else events
        return self._send("".join(f"data: {event}\n\n" for event in events).encode())

    def _refuse(self, status: int, message: str) -> None:
        self._send(json.dumps({"error": {"message": message}}).encode(), status)

    def _send(self, body: bytes, status: int = 200) -> None:
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Retry-After", self.server.stand_in.retry_after)
        self.end_headers()
        self.close_connection = self.fault == "drop"
        self.wfile.write(body[: len(body) // 2] if self.close_connection else body)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="A stand-in system on 127.0.0.1. Its replies are simulated.")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--delay", type=float, default=0.0)
    parser.add_argument("--dialect", choices=DIALECTS, default="openai")
    with StandInChat(**vars(parser.parse_args())) as stand_in:
        print(stand_in.url, flush=True)
        threading.Event().wait()
