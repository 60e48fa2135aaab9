"""Real servers on loopback, started and ended by whoever needs them."""

import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import psycopg

from benchmarks.installation import free_port, kill_tree, wait_for


def find_program(name: str) -> str | None:
    """Debian keeps PostgreSQL's programs, and PgBouncer, off a user's PATH."""
    debian = [*Path("/usr/sbin").glob(name), *sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))]
    return shutil.which(name) or (str(debian[-1]) if debian else None)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder that PostgreSQL's own user can enter."""
    with tempfile.TemporaryDirectory(prefix="humdial-", ignore_cleanup_errors=True) as name:
        Path(name).chmod(0o755)
        yield Path(name)


class Service:
    def __init__(self, folder: Path) -> None:
        self.folder, self.port = folder, free_port()
        self.spawn_options: dict[str, Any] = {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        folder.mkdir(parents=True)

    def command(self) -> Sequence[object]:
        raise NotImplementedError

    def is_ready(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def start(self) -> None:
        self.process = subprocess.Popen(list(map(str, self.command())), **self.spawn_options)
        wait_for(self.is_ready, 120, type(self).__name__)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        kill_tree(self.process)


class Postgres(Service):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.url = f"postgresql://postgres@127.0.0.1:{self.port}/postgres"
        if os.geteuid() == 0:  # it refuses to run as root
            shutil.chown(folder, "postgres")
            self.spawn_options["user"] = "postgres"
        options = ["-D", str(folder), "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run([str(find_program("initdb")), *options], check=True, **self.spawn_options)

    def command(self) -> Sequence[object]:
        return [find_program("postgres"), "-D", self.folder, "-p", self.port, "-k", "", "-h", "127.0.0.1"]

    def is_ready(self) -> bool:
        try:
            psycopg.connect(self.url).close()
        except psycopg.OperationalError:
            return False
        return True

    def stop(self) -> None:
        """With no checkpoint, so that the next start recovers as after a crash."""
        self.process.send_signal(3)  # SIGQUIT, PostgreSQL's immediate shutdown
        self.process.wait()

    def __exit__(self, *exception: object) -> None:
        self.stop()


class PgBouncer(Service):
    """In transaction mode, with few server connections, so that a client's transactions land on different ones."""

    def __init__(self, folder: Path, postgres: Postgres) -> None:
        super().__init__(folder)
        self.url = f"postgresql://postgres@127.0.0.1:{self.port}/postgres"
        settings = [
            "[databases]",
            f"postgres = host=127.0.0.1 port={postgres.port} user=postgres",
            "[pgbouncer]",
            "listen_addr = 127.0.0.1",
            f"listen_port = {self.port}",
            "unix_socket_dir =",
            "auth_type = any",
            "pool_mode = transaction",
            "default_pool_size = 4",
            "server_round_robin = 1",
        ]
        (folder / "pgbouncer.ini").write_text("\n".join(settings))
        if os.geteuid() == 0:  # it refuses to run as root
            self.spawn_options["user"] = "postgres"

    def command(self) -> Sequence[object]:
        return [find_program("pgbouncer"), self.folder / "pgbouncer.ini"]


class Redis(Service):
    @property
    def url(self) -> str:
        return f"redis://127.0.0.1:{self.port}/0"

    def command(self) -> Sequence[object]:
        return ["redis-server", "--port", self.port, "--bind", "127.0.0.1", "--save", ""]


class SeaweedS3(Service):
    """SeaweedFS's `weed`, as an S3 server."""

    @property
    def variables(self) -> dict[str, str]:
        return {
            "HUMDIAL_S3_ENDPOINT": f"http://127.0.0.1:{self.port}",
            "AWS_ACCESS_KEY_ID": "humdial",
            "AWS_SECRET_ACCESS_KEY": "for-tests-only",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def command(self) -> Sequence[object]:
        self.spawn_options["env"] = {**os.environ, **self.variables}
        ports = [
            f"-{part}.port{kind}={free_port()}" for part in ("master", "volume", "filer") for kind in ("", ".grpc")
        ]
        s3 = ["-s3", "-s3.port.iceberg=0", f"-s3.port={self.port}", f"-s3.port.grpc={free_port()}"]
        small = ["-master.volumeSizeLimitMB=64", "-volume.max=50", "-master.telemetry=false"]
        alone = ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.peers=none"]  # Electing a leader would take 20 s.
        return ["weed", "server", f"-dir={self.folder}", *alone, *ports, *s3, *small]


class Nginx(Service):
    """One server, with the given directives."""

    def __init__(self, folder: Path, directives: str) -> None:
        super().__init__(folder)
        self.url = f"http://127.0.0.1:{self.port}"
        scratch = "".join(f"{use}_temp_path {use};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        (folder / "nginx.conf").write_text(
            "daemon off; master_process off; pid nginx.pid; events {}\n"
            f"http {{ access_log off; {scratch} server {{ listen 127.0.0.1:{self.port};\n{directives}\n}} }}"
        )

    def command(self) -> Sequence[object]:
        return [find_program("nginx"), "-p", self.folder, "-c", "nginx.conf", "-e", "error.log"]
