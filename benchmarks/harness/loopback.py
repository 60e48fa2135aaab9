"""The HTTP server that the stand-ins share."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Generic, TypeVar

StandIn = TypeVar("StandIn")


class QuietHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, format: str, *arguments: object) -> None:
        pass


class LoopbackServer(ThreadingHTTPServer, Generic[StandIn]):
    request_queue_size = 256
    daemon_threads = True

    def __init__(self, stand_in: StandIn, handler: type[QuietHandler], port: int) -> None:
        super().__init__(("127.0.0.1", port), handler)
        self.stand_in = stand_in
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def start(self) -> None:
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, request: object, client_address: object) -> None:
        """Clients that time out or are killed hang up on purpose."""
