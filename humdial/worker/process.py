"""Runs the worker in this process, or keeps workers and further web processes running as its children."""

import logging
import os
import socket
import subprocess
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress

import psutil
from django.conf import settings
from django.db import Error, connection

from challenge.jobs.queue import DRIVE_QUEUE, release_connection
from challenge.jobs.workers import SIGN_OF_LIFE_SECONDS, note_worker, stopping
from challenge.models import Job

logger = logging.getLogger(__name__)
RESTART_SECONDS = 1
STAND_BY_SECONDS = 0.5
PARENT_CHECK_SECONDS = 0.25
PARENT_VARIABLE = "HUMDIAL_PARENT_PID"  # on Windows, a launcher stands between a process and its child


def run_worker(queues: Sequence[str], *, follow_parent: bool = False) -> None:
    from celery.exceptions import SecurityWarning
    from celery.signals import setup_logging, worker_ready, worker_shutting_down

    from humdial.worker.dispatcher import dispatch_forever, worker_name
    from humdial.worker.tasks import app

    dispatcher = threading.Thread(target=dispatch_forever, args=[queues], name="dispatcher", daemon=True)
    setup_logging.connect(lambda **_: None, weak=False)  # This keeps Celery from replacing Django's logging.
    worker_ready.connect(lambda **_: dispatcher.start(), weak=False)
    worker_shutting_down.connect(lambda **_: stopping.set(), weak=False)
    if follow_parent:
        threading.Thread(target=exit_with_parent, daemon=True).start()
    warnings.simplefilter("ignore", SecurityWarning)  # Running as root is a risk with pickles, but we send JSON.
    app.Worker(
        hostname=worker_name(),
        pool="threads",
        concurrency=sum(settings.HUMDIAL_QUEUES[queue] for queue in queues),
        queues=[f"humdial.{queue}" for queue in queues],
        quiet=True,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    ).start()


def exit_with_parent() -> None:
    """Ends this process when its parent ends. Jobs that are cut short run again when their leases end.

    It does not wait on a pipe: on Windows, a thread that is blocked on standard input can hang NumPy's import.
    """
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(int(os.environ.get(PARENT_VARIABLE) or os.getppid()))
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(PARENT_CHECK_SECONDS)
    os._exit(0)


def shared_queues() -> list[str]:
    """The queues that one process can serve together. A drive's clock would wait for their jobs to free Python."""
    return [queue for queue in settings.HUMDIAL_QUEUES if queue != DRIVE_QUEUE]


def child_worker(niceness: int = 0) -> AbstractContextManager[None]:
    """Keeps a worker for the shared queues running for the length of the block, and starts another if it dies."""
    return _supervising(lambda finished: _keep_running("worker", _worker(shared_queues()), finished, niceness))


def drive_worker() -> AbstractContextManager[None]:
    """The same for drives, at this process's priority. It starts with the first job, as most sites never have one."""

    def supervise(finished: threading.Event) -> None:
        _stand_by(DRIVE_QUEUE, finished)
        _keep_running("worker", _worker([DRIVE_QUEUE]), finished)

    return _supervising(supervise)


def child_server(listener: socket.socket) -> AbstractContextManager[None]:
    """The same for a web process, which takes connections from this process's socket."""
    arguments = ["serve", f"--parent-socket={listener.fileno()}"]
    return _supervising(lambda finished: _keep_running("web process", arguments, finished, files=[listener.fileno()]))


def _worker(queues: Sequence[str]) -> list[str]:
    return ["worker", "--follow-parent", *(f"--queue={each}" for each in queues)]


@contextmanager
def _supervising(supervise: Callable[[threading.Event], None]) -> Iterator[None]:
    finished = threading.Event()
    supervisor = threading.Thread(target=supervise, args=[finished], name="worker-supervisor", daemon=True)
    supervisor.start()
    try:
        yield
    finally:
        finished.set()
        supervisor.join()


def _stand_by(queue: str, finished: threading.Event) -> None:
    """Returns once the queue has a job. Until then it gives signs of life, so that the queue counts as served."""
    name, next_sign_of_life = f"{queue}-{os.getpid()}@{socket.gethostname()}", 0.0
    while not finished.wait(STAND_BY_SECONDS):
        try:
            if Job.objects.filter(state__in=Job.UNFINISHED, queue=queue).exists():
                break
            if time.monotonic() >= next_sign_of_life:
                note_worker(name, [queue])
                next_sign_of_life = time.monotonic() + SIGN_OF_LIFE_SECONDS
            release_connection()
        except Error:  # The other workers report an outage.
            connection.close()
    connection.close()


def _keep_running(
    title: str, arguments: Sequence[str], finished: threading.Event, niceness: int = 0, files: Sequence[int] = ()
) -> None:
    environment = {**os.environ, PARENT_VARIABLE: str(os.getpid())}
    command = [sys.executable, "-m", "humdial", *arguments]
    while not finished.is_set():
        # Its own group keeps Ctrl-C away from it. In a session of its own, Linux would ignore its niceness.
        with subprocess.Popen(
            command, env=environment, stdin=subprocess.DEVNULL, process_group=0, pass_fds=files
        ) as child:
            if niceness and sys.platform != "win32":
                with suppress(OSError):  # The process may have a lower priority already.
                    os.setpriority(os.PRIO_PROCESS, child.pid, niceness)
            while child.poll() is None and not finished.wait(RESTART_SECONDS):
                pass
            if finished.is_set():
                _kill(child)
            else:
                logger.warning("The %s ended with status %s; starting another", title, child.returncode)


def _kill(child: "subprocess.Popen[bytes]") -> None:
    """A command that it was driving must end too, or the next start would run a second one beside it."""
    with suppress(psutil.NoSuchProcess):
        commands = psutil.Process(child.pid).children(recursive=True)
        child.kill()
        for command in commands:
            with suppress(psutil.Error):
                command.terminate()
