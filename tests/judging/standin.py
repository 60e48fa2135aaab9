"""A loopback stand-in for an OpenAI-compatible judge. It understands nothing: its scores are a hash of the prompt.

with StandInJudge() as judge:          # or: python -m tests.judging.standin --port 8001 --delay 1
    ...                                # HUMDIAL_JUDGE_URL=judge.url, HUMDIAL_JUDGE_MODEL=judge.model
    judge.faults += ["429", "rubbish"]  # one fault for each of the next requests

`StandInJudge(server="dashscope")` behaves as that service is documented to. No real service was called to check it.
"""

import argparse
import base64
import hashlib
import json
import random
import re
import threading
import time
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PASSING_FAULTS = ("429", "500", "rubbish", "nothing")
SERVERS = ("plain", "vllm-omni", "dashscope", "openrouter", "openai-audio")
FORBIDDEN = "forbidden topic"  # OpenRouter's moderation flags a request that holds these words
UNEXPLAINED = "The request is not valid."  # stands for an error whose real wording we have not seen
SHAPE_LINE = re.compile(r'"([^"]+)": <([^<>]+)>')


def scores_for(material, dimension, levels):
    """The default scoring: the same text and dimension always get the same level."""
    digest = hashlib.sha256(f"{dimension}\n{material}".encode()).digest()
    return levels[digest[0] % len(levels)]


def material_of(request):
    """The text of a request's last message: what is being judged."""
    content = request["messages"][-1]["content"]
    return content if isinstance(content, str) else "\n\n".join(part.get("text", "") for part in content)


def audio_of(request):
    content = request["messages"][-1]["content"]
    return [] if isinstance(content, str) else [part for part in content if part["type"] != "text"]


class StandInJudge:
    """
    score:       function (material, dimension, levels) -> level
    faults:      queue, each used once: an HTTP status such as "429", or "rubbish", "nothing" (hangs up), "hang",
                 "trickle", "html", "empty", "off-scale", "fenced", "thinking", "truncated", "cut-short",
                 "single-quoted", "quota" (the server's own 429 with that code), "late-502" (any status, sent in the
                 body of an HTTP 200), "broken-stream"
    fault_rate:  share of prompts whose first request meets one of PASSING_FAULTS
    formats:     the response_format types that it accepts
    refuses:     parameters that it rejects
    audio:       the kinds of audio part that it accepts
    explains:    whether a refusal of a format or a parameter names it
    server:      "vllm-omni" also speaks its verdict unless `modalities` is ["text"]; "dashscope" only streams, and
                 takes audio only as a data URL; "openrouter" flags FORBIDDEN; "openai-audio" refuses text alone
    """

    def __init__(
        self,
        *,
        model="stand-in",
        key="",
        score=scores_for,
        delay=0.0,
        port=0,
        fault_rate=0.0,
        retry_after="1",
        formats=("json_schema", "json_object"),
        refuses=(),
        audio=("input_audio",),
        explains=True,
        server="plain",
    ):
        self.explains, self.server = explains, server
        self.model, self.key, self.score, self.delay = model, key, score, delay
        self.fault_rate, self.retry_after = fault_rate, retry_after
        self.formats, self.refuses, self.audio = formats, refuses, audio
        self.faults = deque()
        self.requests = []
        self.arrivals = []
        self.in_flight = self.most_in_flight = 0
        self.gate = threading.Event()  # clear it to hold every request until it is set again
        self.gate.set()
        self._seen = set()
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._server = _Server(("127.0.0.1", port), _Handler)
        self._server.judge = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    @property
    def environment(self):
        return {"HUMDIAL_JUDGE_URL": self.url, "HUMDIAL_JUDGE_MODEL": self.model, "HUMDIAL_JUDGE_KEY": self.key}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._closing.set()
        self.gate.set()
        self._server.shutdown()
        self._server.server_close()

    def arrive(self, request):
        """Count the request, and choose its fault."""
        with self._lock:
            self.requests.append(request)
            self.arrivals.append(time.monotonic())
            self.in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self.in_flight)
            if self.faults:
                return self.faults.popleft()
            material = material_of(request)
            if not self.fault_rate or material in self._seen:
                return None
            self._seen.add(material)
            dice = random.Random(material)
            return dice.choice(PASSING_FAULTS) if dice.random() < self.fault_rate else None

    def leave(self):
        with self._lock:
            self.in_flight -= 1

    def objection(self, request, authorization):
        """Worded as the real servers word them."""
        if self.key and authorization != f"Bearer {self.key}":
            return 401, f"Incorrect API key provided: {authorization}"
        if request["model"] != self.model:
            return 404, f"The model `{request['model']}` does not exist."
        if "response_format" in request and request["response_format"]["type"] not in self.formats:
            return 400, "This response_format type is unavailable now" if self.explains else UNEXPLAINED
        if any(part["type"] not in self.audio for part in audio_of(request)):
            return 500, "audio input is not supported - hint: if this is unexpected, you may need to provide the mmproj"
        for name in self.refuses:
            if request.get(name, False) is not False:
                instead = " Use 'max_completion_tokens' instead." if name == "max_tokens" else ""
                words = f"Unsupported parameter: '{name}' is not supported with this model.{instead}"
                return 400, words if self.explains else UNEXPLAINED
        return self._own_objection(request)

    def _own_objection(self, request):
        sounds = [part["input_audio"]["data"] for part in audio_of(request) if part["type"] == "input_audio"]
        as_urls = [sound.startswith("data:;base64,") for sound in sounds]
        if self.server == "dashscope":
            return None if request.get("stream") and all(as_urls) else (400, UNEXPLAINED)
        if any(as_urls):
            return 400, UNEXPLAINED
        if self.server == "openrouter" and FORBIDDEN in material_of(request):
            about = {
                "reasons": ["violence"],
                "flagged_input": FORBIDDEN,
                "provider_name": "P",
                "model_slug": self.model,
            }
            return 403, "Your input was flagged.", {"code": 403, "metadata": about}
        if self.server == "openai-audio" and not sounds:
            words = "This model requires that either input content or output modality contain audio."
            return 400, words, {"type": "invalid_request_error", "param": "model", "code": "invalid_value"}
        return None

    def quota_error(self):
        link = " See https://help.aliyun.com/zh/model-studio/error-code#token-limit" * (self.server == "dashscope")
        return (
            429,
            f"You exceeded your current quota.{link}",
            {"type": "insufficient_quota", "code": "insufficient_quota"},
        )

    def speech(self, request):
        """Forty seconds of silence at 24 kHz, in base64, if it would speak."""
        speaks = self.server == "vllm-omni" and request.get("modalities") != ["text"]
        return base64.b64encode(bytes(40 * 48_000)).decode() if speaks else None

    def verdict(self, request):
        """Like a model, it learns the scales from the prompt, which ends by showing the reply's shape."""
        material = material_of(request)
        scores = {}
        for dimension, choices in SHAPE_LINE.findall(str(request["messages"][0]["content"])):
            scores[dimension] = self.score(material, dimension, [json.loads(level) for level in choices.split(" | ")])
        reasons = {f"{dimension}_reason": "Chosen by the stand-in judge." for dimension in scores}
        return {"scores": scores, "justification": reasons, "overall_comment": "A simulated verdict."}


def _spoil(verdict, fault):
    text = json.dumps(verdict, ensure_ascii=False)
    draft = json.dumps({"scores": dict.fromkeys(verdict.get("scores", ()), 1)})
    return {
        None: text,
        "broken-stream": text,
        "single-quoted": repr(verdict),
        "rubbish": "As a language model I would rather talk about the weather.",
        "empty": "",
        "off-scale": json.dumps({"scores": dict.fromkeys(verdict.get("scores", ()), 17)}),
        "fenced": f"Here is my verdict:\n```json\n{text}\n```",
        "thinking": f"<think>A first guess: {draft}. No.</think>\n{text}",
        "truncated": text[:-25],
        "cut-short": text[:15],
    }[fault]


def _events(completion, speech):
    """A completion as the events of a stream, a few characters at a time."""
    choice = completion["choices"][0]
    text = choice["message"]["content"]
    for start in range(0, len(text), 7):
        yield {"model": completion["model"], "choices": [{"index": 0, "delta": {"content": text[start : start + 7]}}]}
    if speech:
        yield {"modality": "audio", "choices": [{"index": 0, "delta": {"content": speech}}]}
    yield {"choices": [{"index": 0, "delta": {"content": None}, "finish_reason": choice["finish_reason"]}]}
    yield {"choices": [], "usage": completion["usage"]} if completion["usage"] else {"choices": []}


class _Server(ThreadingHTTPServer):
    request_queue_size = 256
    daemon_threads = True

    def handle_error(self, request, client_address):
        """Clients that time out or are killed hang up on purpose."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def do_POST(self):
        judge = self.server.judge
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path != "/v1/chat/completions":
            return self.send(404, "404 page not found")
        fault = judge.arrive(request)
        try:
            judge.gate.wait()
            time.sleep(judge.delay)
        finally:
            judge.leave()
        if objection := judge.objection(request, self.headers.get("Authorization")):
            return self.refuse(*objection)
        if fault in ("nothing", "hang", "trickle"):
            return self.stall(fault)
        if fault == "html":
            return self.send(200, "<html>Please sign in to the network</html>")
        if fault and fault.isdigit():
            return self.refuse(int(fault), "The stand-in was told to fail.")
        if fault == "quota":
            return self.refuse(*judge.quota_error())
        if fault and fault.startswith("late-"):
            return self.fail_late(request, int(fault.removeprefix("late-")))
        return self.answer(request, fault)

    def answer(self, request, fault):
        judge = self.server.judge
        choice = {
            "message": {"role": "assistant", "content": _spoil(judge.verdict(request), fault)},
            "finish_reason": "length" if fault in ("truncated", "cut-short") else "stop",
        }
        usage = {"prompt_tokens": 100, "completion_tokens": 20}
        completion, speech = {"model": judge.model, "choices": [choice], "usage": usage}, judge.speech(request)
        if not request.get("stream"):
            choice["message"]["audio"] = speech and {"data": speech, "transcript": ""}
            return self.send(200, json.dumps(completion))
        completion["usage"] = usage if request.get("stream_options", {}).get("include_usage") else None
        events = [*(json.dumps(event, ensure_ascii=False) for event in _events(completion, speech)), "[DONE]"]
        return self.stream(events[:-4] if fault == "broken-stream" else events)

    def fail_late(self, request, status):
        failure = json.dumps({"error": {"code": status, "message": "The provider failed."}})
        if not request.get("stream"):
            return self.send(200, failure)
        draft = {"choices": [{"delta": {"content": json.dumps(self.server.judge.verdict(request))}}]}
        return self.stream([json.dumps(draft), failure, "[DONE]"])

    def stream(self, events):
        text = ": keep-alive\r\n\r\n" + "".join(f"data: {event}\r\n\r\n" for event in events)
        self.send(200, text, {"Content-Type": "text/event-stream"})

    def stall(self, fault):
        self.close_connection = True
        closing = self.server.judge._closing
        if fault == "hang":
            closing.wait()
        elif fault == "trickle":  # empty lines keep the connection alive, as DeepSeek's do under load
            self.send_response(200)
            self.end_headers()
            while not closing.wait(0.02):
                self.wfile.write(b"\n")

    def refuse(self, status, message, details=None):
        headers = {"Retry-After": self.server.judge.retry_after} if status == 429 else {}
        self.send(status, json.dumps({"error": {"message": message, **(details or {})}}), headers)

    def send(self, status, text, headers=None):
        body = text.encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="A stand-in judge on 127.0.0.1. Its verdicts are simulated.")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--delay", type=float, default=0.0)
    parser.add_argument("--fault-rate", type=float, default=0.0)
    parser.add_argument("--server", choices=SERVERS, default="plain")
    with StandInJudge(**vars(parser.parse_args())) as stand_in:
        print(stand_in.url, flush=True)
        threading.Event().wait()
