"""Runs the worker in this process, or keeps one running as a child process."""

import logging
import os
import subprocess
import sys
import threading
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import psutil
from django.conf import settings

logger = logging.getLogger(__name__)
RESTART_SECONDS = 1
PARENT_CHECK_SECONDS = 0.25
PARENT_VARIABLE = "HUMDIAL_PARENT_PID"  # on Windows, a launcher stands between a process and its child


def run_worker(queues: Sequence[str], *, follow_parent: bool = False) -> None:
    from celery.exceptions import SecurityWarning
    from celery.signals import setup_logging, worker_ready, worker_shutting_down

    from humdial.worker.dispatcher import dispatch_forever, worker_name
    from humdial.worker.tasks import app, stopping

    dispatcher = threading.Thread(target=dispatch_forever, args=[queues], name="dispatcher", daemon=True)
    setup_logging.connect(lambda **_: None, weak=False)  # This keeps Celery from replacing Django's logging.
    worker_ready.connect(lambda **_: dispatcher.start(), weak=False)
    worker_shutting_down.connect(lambda **_: stopping.set(), weak=False)
    if follow_parent:
        threading.Thread(target=_exit_with_parent, daemon=True).start()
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


def _exit_with_parent() -> None:
    """Ends this process when its parent ends. Jobs that are cut short run again when their leases end.

    It does not wait on a pipe: on Windows, a thread that is blocked on standard input can hang NumPy's import.
    """
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(int(os.environ.get(PARENT_VARIABLE) or os.getppid()))
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(PARENT_CHECK_SECONDS)
    os._exit(0)


@contextmanager
def child_worker(niceness: int = 0) -> Iterator[None]:
    """Keeps a worker running for the length of the block, and starts another if it dies."""
    finished = threading.Event()
    environment = {**os.environ, PARENT_VARIABLE: str(os.getpid())}

    def supervise() -> None:
        while not finished.is_set():
            command = [sys.executable, "-m", "humdial", "worker", "--follow-parent"]
            # Its own group keeps Ctrl-C away from it. In a session of its own, Linux would ignore its niceness.
            with subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, process_group=0) as child:
                if niceness and sys.platform != "win32":
                    with suppress(OSError):  # The process may have a lower priority already.
                        os.setpriority(os.PRIO_PROCESS, child.pid, niceness)
                while child.poll() is None and not finished.wait(RESTART_SECONDS):
                    pass
                if finished.is_set():
                    child.kill()
                else:
                    logger.warning("The worker ended with status %s; starting another", child.returncode)

    supervisor = threading.Thread(target=supervise, name="worker-supervisor", daemon=True)
    supervisor.start()
    try:
        yield
    finally:
        finished.set()
        supervisor.join()
