"""A throwaway installation, driven from outside as a user would. Benchmarks and end-to-end tests share it."""

import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import psutil

T = TypeVar("T")
ROOT = Path(__file__).parent.parent
HUMDIAL = (sys.executable, "-m", "humdial")


def free_port() -> int:
    """A closed connection lingers on it, so for a minute the system gives it only to a server that asks for it."""
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.create_connection(listener.getsockname()):
        listener.accept()[0].close()
        return int(listener.getsockname()[1])


def wait_for(condition: Callable[[], T | None], seconds: float = 120, what: str = "a condition") -> T:
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s for {what}.")
        time.sleep(0.05)
    return value


def kill_tree(process: subprocess.Popen[Any]) -> None:
    """Kills the process and its children, as `kill -9` does."""
    if process.poll() is None:
        children = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        for child in children:
            with suppress(psutil.NoSuchProcess):
                child.kill()
    process.wait()


@dataclass(frozen=True)
class Cost:
    """What a command and its children took."""

    seconds: float
    cpu_seconds: float
    megabytes: float  # the most that they held at once


def _children_cpu() -> float:
    times = psutil.Process().cpu_times()
    return float(times.children_user + times.children_system)


@dataclass
class Server:
    process: subprocess.Popen[bytes]
    log: Path
    url: str = ""

    @property
    def output(self) -> str:
        return self.log.read_text(encoding="utf-8")


@dataclass
class Installation:
    home: Path
    variables: dict[str, str] = field(default_factory=dict)  # such as DATABASE_URL or HUMDIAL_JUDGE_URL

    @property
    def environment(self) -> dict[str, str]:
        ours = ("HUMDIAL_", "DJANGO_", "DATABASE_URL", "CELERY_")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        return {**inherited, "PYTHONPATH": str(ROOT), "HUMDIAL_HOME": str(self.home), **self.variables}

    def run(self, *arguments: object, check: bool = True) -> subprocess.CompletedProcess[str]:
        """`humdial ARGUMENTS`, to its end."""
        command = [*HUMDIAL, *map(str, arguments)]
        result = subprocess.run(command, env=self.environment, capture_output=True, encoding="utf-8")
        if check and result.returncode:
            raise RuntimeError(f"humdial {arguments} failed:\n{result.stdout}{result.stderr}")
        return result

    def manage(self, *arguments: str) -> str:
        """`manage.py ARGUMENTS`. Returns its output."""
        command = [sys.executable, str(ROOT / "manage.py"), *arguments]
        return subprocess.check_output(command, env=self.environment, encoding="utf-8")

    def measure(self, *arguments: object) -> Cost:
        """Runs a command to its end. Its memory is sampled 20 times a second."""
        began, cpu_before, peak = time.perf_counter(), _children_cpu(), 0
        command = self.start(*arguments)
        process = psutil.Process(command.process.pid)
        while command.process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
            time.sleep(0.05)
        if command.process.returncode:
            raise RuntimeError(f"humdial {arguments} failed:\n{command.output}")
        return Cost(time.perf_counter() - began, _children_cpu() - cpu_before, peak / 1e6)

    def start(self, *arguments: object) -> Server:
        """`humdial ARGUMENTS`, in the background. End it with `kill_tree`."""
        self.home.mkdir(parents=True, exist_ok=True)
        log = self.home / f"{arguments[0]}-{time.monotonic_ns()}.log"
        with log.open("wb") as output:
            command = [*HUMDIAL, *map(str, arguments)]
            process = subprocess.Popen(
                command, env=self.environment, cwd=self.home, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
        return Server(process, log)

    def start_server(self, *arguments: object, command: str = "serve", port: int = 0) -> Server:
        server = self.start(command, "--port", port, *arguments)

        def address() -> re.Match[str] | None:
            if server.process.poll() is not None:
                raise RuntimeError(f"humdial {command} ended:\n{server.output}")
            return re.search(r"Serving at (\S+)/ ", server.output)

        try:
            server.url = wait_for(address, 300, "the server")[1]
        except BaseException:
            kill_tree(server.process)
            raise
        return server

    @contextmanager
    def serving(self, *arguments: object, command: str = "serve") -> Iterator[Server]:
        server = self.start_server(*arguments, command=command)
        try:
            yield server
        finally:
            kill_tree(server.process)

    def attach(self) -> None:
        """Sets Django up in this process on the installation's database, so that a benchmark can fill or read it."""
        import django

        environment = self.environment
        os.environ.clear()
        os.environ.update(environment, DJANGO_SETTINGS_MODULE="humdial.settings")
        django.setup()
        from humdial.domain.database import open_database

        open_database()
