"""A loopback server that answers as an OpenAI-compatible transcription service does."""

import io
import json
import threading
from contextlib import contextmanager
from email.parser import BytesParser
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import soundfile

from judging.speech.server import find_server


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        parts = BytesParser().parsebytes(f"Content-Type: {self.headers['Content-Type']}\n\n".encode() + body)
        form = {
            p.get_param("name", header="Content-Disposition"): p.get_payload(decode=True) for p in parts.get_payload()
        }
        seconds = soundfile.info(io.BytesIO(form.pop("file"))).duration
        request = {name: value.decode() for name, value in form.items()}
        self.server.requests.append(
            {**request, "seconds": seconds, "path": self.path, "key": self.headers["Authorization"]}
        )
        status, answer = self.server.product(request, *self.server.answer(seconds))
        content = answer.encode() if isinstance(answer, str) else json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


def two_words_a_second(seconds, text="word"):
    words = [{"word": f" {text}{n}", "start": n / 2, "end": n / 2 + 0.5} for n in range(round(seconds * 2))]
    return 200, {"text": "".join(word["word"] for word in words), "words": words}


def _refusal(field, message, status=400):
    return status, {"error": {"message": message, "type": "invalid_request_error", "param": field}}


def as_given(request, status, body):
    return status, body


def vllm(request, status, body):
    """Segments and no words, though words were asked for. The model need not be named."""
    if request.get("model", "parakeet") != "parakeet":
        return _refusal("model", f"The model `{request['model']}` does not exist.", 404)
    segment = {"id": 0, "text": body["text"], "start": 0.0, "end": body["words"][-1]["end"]}
    return status, {"text": body["text"], "segments": [segment], "words": None}


def localai(request, status, body):
    """With a back end that knows no times."""
    if "model" not in request:
        return 500, "could not load model"
    return status, {"text": body["text"], "segments": [{"id": 0, "text": body["text"], "start": 0, "end": 0}]}


def openai(request, status, body):
    """Once whisper-1 has ended: no times, and only gpt-transcribe takes `languages` in place of `language`."""
    model = request.get("model")
    if model is None:
        return _refusal(None, "you must provide a model parameter")
    if model not in ("gpt-transcribe", "gpt-4o-transcribe"):
        return _refusal("model", f"The model `{model}` does not exist.", 404)
    if request["response_format"] != "json":
        return _refusal("response_format", f"response_format 'verbose_json' is not compatible with model '{model}'.")
    if (unknown := "language" if model == "gpt-transcribe" else "languages[]") in request:
        return _refusal(unknown, "This parameter is not supported with this model.")
    return status, {"text": body["text"]}


@contextmanager
def transcription_server(answer=two_words_a_second, product=as_given):
    """`answer` turns the seconds of audio into a status and a body, and `product` makes of them what it would send.

    The server has `url` and `requests`.
    """
    find_server.cache_clear()  # an earlier stand-in may have had this port
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.answer, server.requests, server.url = answer, [], f"http://127.0.0.1:{server.server_port}/v1"
        server.product = product
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
