"""The web server, with its worker beside it."""

import gc
import ipaddress
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any

import click
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connection
from waitress import create_server

from challenge.common import environment, limits
from humdial.domain.database import open_database
from humdial.lanes import Channel, Lanes
from humdial.worker.process import child_server, child_worker, drive_worker, exit_with_parent

DEFAULT_PORT = 8000
WORKER_NICENESS = 10  # when the cores are all busy, raters go before jobs
# A save lets go of the interpreter at every query. Beside a busy page it then waits this long, and not Python's 5 ms.
SWITCH_SECONDS = 0.0005
port_option = click.option(
    "--port", default=DEFAULT_PORT, show_default=True, type=click.IntRange(0, 65535), help="0 takes any free port."
)


def serve(
    host: str,
    port: int,
    greet: Callable[[str], None],
    *,
    with_worker: bool = True,
    processes: int = 1,
    answer_at_once: bool = False,
) -> None:
    """`greet` gets the server's address once the port is ours and the database is ready.

    Requests wait until it returns, unless they are to be answered at once. Jobs always wait.
    """
    if processes > 1:
        _check_several_processes()
    listener = _listen(host, port)
    open_database()
    server = _create_server(listener)
    shown = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    address = settings.HUMDIAL_URL or f"http://{shown}:{listener.getsockname()[1]}"
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with _answering(server) if answer_at_once else nullcontext():
        greet(address)
    click.echo(f"Serving at {address}/ from {settings.HUMDIAL_HOME}. Stop with Ctrl-C.")
    with ExitStack() as children:
        for _ in range(processes - 1):
            children.enter_context(child_server(listener))
        if with_worker:
            children.enter_context(child_worker(WORKER_NICENESS))
            children.enter_context(drive_worker())
        server.run()


@contextmanager
def _answering(server: Any) -> Iterator[None]:
    """Turns the server's loop in a thread, so that the block stays in the main one, which Ctrl-C reaches."""
    finished = threading.Event()

    def answer() -> None:
        while not finished.is_set():
            server.asyncore.loop(timeout=1, use_poll=True, map=server._map, count=1)

    loop = threading.Thread(target=answer, name="early-requests")
    loop.start()
    try:
        yield
    finally:
        finished.set()
        server.pull_trigger()
        loop.join()


def serve_beside_parent(socket_number: int) -> None:
    """A further web process. Its parent has opened the socket and the database."""
    threading.Thread(target=exit_with_parent, daemon=True).start()
    _create_server(socket.socket(fileno=socket_number)).run()


def _check_several_processes() -> None:
    if connection.vendor != "postgresql":
        raise click.UsageError(
            "Several web processes need PostgreSQL. SQLite saves one rating at a time, so they would only wait for "
            "each other. Set DATABASE_URL, and bring your data with `humdial backup` and `humdial restore`."
        )
    if sys.platform == "win32":
        raise click.UsageError("On Windows, start several servers on ports of their own, behind a proxy.")


def _create_server(listener: socket.socket) -> Any:
    if not settings.HUMDIAL_URL and not ipaddress.ip_address(listener.getsockname()[0]).is_loopback:
        settings.ALLOWED_HOSTS.append("*")  # People on the network may reach the server under any name.
    threads = environment.count("HUMDIAL_WEB_THREADS", 4)
    # SQLite has one writer at a time, so more threads for saves would only get in each other's way.
    lanes: Any = Lanes(threads, saving_threads=1 if connection.vendor == "sqlite" else threads)
    server: Any = create_server(get_wsgi_application(), sockets=[listener], _dispatcher=lanes, **_server_options())
    server.channel_class = Channel
    sys.setswitchinterval(SWITCH_SECONDS)
    gc.freeze()  # What is loaded by now stays, so the garbage collector need not walk it again.
    return server


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=1024
        )
    except OSError as error:
        raise click.ClickException(f"Cannot listen on {host}:{port}; try another --port. {error.strerror}") from None


def _server_options() -> dict[str, Any]:
    options: dict[str, Any] = {
        "connection_limit": 1000,  # at the default of 100, a large panel waits for connections
        "asyncore_use_poll": True,
        "max_request_body_size": limits.GB,  # larger packages come in pieces
        "ident": "humdial",
    }
    if settings.HUMDIAL_URL.startswith("https://"):
        options["trusted_proxy"] = environment.text("HUMDIAL_PROXY", "127.0.0.1")
        options["trusted_proxy_headers"] = {"x-forwarded-for", "x-forwarded-proto"}
    return options
