"""The kind "command": a program or a container that reads a folder of inputs and fills a folder of outputs."""

import asyncio
import os
import platform
import shlex
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil
from pydantic import Field

from challenge.common.problems import InputError, Message
from challenge.services.http import Misconfigured
from driving.interfaces.settings import KindOptions, SystemSettings
from driving.interfaces.system import System

SECONDS_TO_END = 5  # between asking the command to end, and killing it
LONGEST_LINE = 2**20
SHOWN_CHARACTERS = 500


class Command(System):
    class Options(KindOptions):
        # With {input} and {output}, or else the two folders are its last arguments. A folder stands for its run.sh.
        command: str = Field(min_length=1)
        hours: float = Field(72, gt=0)  # the time limit

    options: Options

    def __init__(self, settings: SystemSettings) -> None:
        super().__init__(settings)
        command, self.folder = self.options.command, None
        is_file = os.path.isfile  # Path raises on a long name.
        if is_file(f"{command}/run.sh"):
            command, self.folder = "bash run.sh", Path(command)
        elif is_file(command) and not os.access(command, os.X_OK) and command.endswith(".sh"):
            command = shlex.join(["bash", command])
        elif is_file(command):
            command = shlex.quote(str(Path(command).absolute()))
        try:
            self.words = shlex.split(command)
        except ValueError as error:
            raise InputError("The command cannot be read: %(detail)s.", detail=str(error)) from None
        if "{input}" not in command and "{output}" not in command:
            self.words += ["{input}", "{output}"]

    async def run(self, inputs: Path, outputs: Path, log: Path) -> None:
        """No shell is involved. Raises Misconfigured unless the command ends well and in time."""
        words = [word.replace("{input}", str(inputs)).replace("{output}", str(outputs)) for word in self.words]
        marker = log.with_suffix(".pid")
        await asyncio.to_thread(_end_orphan, marker)
        try:
            process = await asyncio.create_subprocess_exec(
                *words,
                cwd=self.folder,
                env=self._environment(),
                stdin=asyncio.subprocess.DEVNULL,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.STDOUT,
            )
        except OSError as error:
            message = Message("“%(name)s” cannot be run: %(detail)s.", name=self.words[0], detail=error.strerror)
            raise Misconfigured(message) from None
        assert process.stdout
        marker.write_text(_identify(process.pid), encoding="utf-8")
        with log.open("w", encoding="utf-8") as file:
            copying = asyncio.create_task(self._copy(process.stdout, file))
            try:
                async with asyncio.timeout(self.options.hours * 3600):
                    # Not `wait`, which would wait for a server that the command has left behind with its output.
                    while process.returncode is None:
                        await asyncio.sleep(0.05)
            except TimeoutError:
                hours = f"{self.options.hours:g}"
                message = Message("The command did not end within %(hours)s h. See %(log)s.", hours=hours, log=str(log))
                raise Misconfigured(message) from None
            finally:
                if process.returncode is None:
                    await asyncio.to_thread(_end_with_children, process.pid)
                with suppress(TimeoutError):
                    await asyncio.wait_for(copying, 2)
        if process.returncode:
            ending = " ".join(log.read_text(encoding="utf-8")[-SHOWN_CHARACTERS:].split())
            raise Misconfigured(
                Message(
                    "The command failed with status %(status)s. Its log, %(log)s, ends: %(text)s",
                    status=process.returncode,
                    log=str(log),
                    text=ending,
                )
            )

    def _environment(self) -> dict[str, str]:
        """The command gets its own key, and none of this installation's settings."""
        ours = ("HUMDIAL_", "DJANGO_", "CELERY_", "DATABASE_URL")
        kept = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        return kept | ({"HUMDIAL_SYSTEM_KEY": self.settings.key} if self.settings.key else {})

    async def _copy(self, output: asyncio.StreamReader, log: IO[str]) -> None:
        """Only whole lines are written, so that a key is never split and missed."""
        rest = b""
        try:
            while piece := await output.read(2**16):
                rest += piece
                end = len(rest) if len(rest) > LONGEST_LINE else max(rest.rfind(b"\n"), rest.rfind(b"\r")) + 1
                log.write(self.settings.without_keys(rest[:end].decode(errors="replace")))
                log.flush()
                rest = rest[end:]
        finally:
            log.write(self.settings.without_keys(rest.decode(errors="replace")))


def _identify(pid: int) -> str:
    """An id alone may pass to another process. Empty if the process has ended."""
    with suppress(psutil.Error):
        return f"{pid} {psutil.Process(pid).create_time()} {platform.node()}"
    return ""


def _end_orphan(marker: Path) -> None:
    """The command of a drive that was killed runs on, and would share its GPU with the one that is timed now."""
    with suppress(FileNotFoundError, ValueError):
        earlier = marker.read_text(encoding="utf-8")
        if _identify(pid := int(earlier.partition(" ")[0])) == earlier:
            _end_with_children(pid)


def _end_with_children(pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        processes = [parent, *parent.children(recursive=True)]
        for process in processes:
            with suppress(psutil.Error):
                process.terminate()
        # Not psutil's wait, which would take the exit status from the event loop.
        deadline = time.monotonic() + SECONDS_TO_END
        while any(map(_is_alive, processes)) and time.monotonic() < deadline:
            time.sleep(0.05)
        for process in processes:
            with suppress(psutil.Error):
                process.kill()


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return bool(process.status() != psutil.STATUS_ZOMBIE)
    return False
