"""A loopback server that answers as an OpenAI-compatible transcription service does."""

import io
import json
import threading
from contextlib import contextmanager
from email.parser import BytesParser
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import soundfile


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
        status, answer = self.server.answer(seconds)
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


@contextmanager
def transcription_server(answer=two_words_a_second):
    """`answer` turns the seconds of audio into a status and a body. The server has `url` and `requests`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.answer, server.requests, server.url = answer, [], f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
