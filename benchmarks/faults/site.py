"""A web server and two workers, and the ways to hurt them."""

import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import redis

from benchmarks.installation import Installation, free_port, kill_tree
from benchmarks.services import Postgres, Redis


@contextmanager
def small_volume(folder: Path) -> Iterator[Path]:
    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=700m,mode=755", "tmpfs", str(folder)], check=True)
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", str(folder)], check=True)


class Site:
    def __init__(self, installation: Installation, postgres: Postgres | None, broker: Redis) -> None:
        self.installation, self.postgres, self.broker = installation, postgres, broker
        self.port, self.faults = free_port(), Counter[str]()

    def start(self) -> None:
        self.workers = [self.installation.start("worker") for _ in range(2)]
        processes = 2 if self.postgres else 1
        try:
            self.web = self.installation.start_server("--no-worker", "--processes", processes, port=self.port)
        except BaseException:
            for worker in self.workers:
                kill_tree(worker.process)
            raise

    def kill(self) -> None:
        for server in (self.web, *self.workers):
            kill_tree(server.process)

    def crash(self) -> None:
        self.kill()
        self.start()
        self.faults["web server and both workers killed"] += 1

    def flush_broker(self) -> None:
        redis.Redis.from_url(self.broker.url).flushall()
        self.faults["Redis flushed"] += 1

    def restart_database(self, seconds_away: float) -> None:
        if self.postgres:
            self.postgres.stop()
            time.sleep(seconds_away)
            self.postgres.start()
            self.faults["PostgreSQL restarted"] += 1

    @contextmanager
    def full_disk(self, seconds: float) -> Iterator[None]:
        """It is full during the block, and is kept so for that long after it."""
        filler = self.installation.home.parent / "filler"
        with filler.open("wb", buffering=0) as file:

            def fill() -> None:
                with suppress(OSError):
                    while file.write(bytes(2**20)):
                        pass

            fill()
            yield
            deadline = time.monotonic() + seconds
            while time.monotonic() < deadline:
                fill()
                time.sleep(0.05)
        filler.unlink()
        if self.postgres and self.postgres.process.poll() is not None:  # it shuts down when it cannot write its log
            self.postgres.start()
        self.faults["disk filled"] += 1
