"""The turns of a dialogue that are paid for already. They outlast a failed try and a killed process."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from challenge.common.files import replacing
from challenge.readers.drive_record import Event
from driving.interfaces.speech import Speech
from driving.interfaces.turns import Reply


@dataclass
class Notes:
    folder: Path
    pace: Callable[[], Awaitable[None]]  # await it before a request: it waits while the server wants a pause
    hide_keys: Callable[[Any], Any]
    kept: int = 0  # by this process

    async def keep(self, name: str, reply: Reply) -> None:
        await asyncio.to_thread(self._write, name, reply)
        self.kept += 1

    async def recall(self, name: str) -> Reply | None:
        return await asyncio.to_thread(self._read, name)

    def _write(self, name: str, reply: Reply) -> None:
        if reply.speech:
            with replacing(self.folder / f"{name}.wav") as file:
                file.write(reply.speech.wav())
        echoed = self.hide_keys({"events": [each.model_dump() for each in reply.events], "session": reply.session})
        with replacing(self.folder / f"{name}.note") as file:
            file.write(json.dumps({**vars(reply), "speech": bool(reply.speech), **echoed}).encode())

    def _read(self, name: str) -> Reply | None:
        try:
            note = json.loads((self.folder / f"{name}.note").read_bytes())
            speech = Speech.from_file((self.folder / f"{name}.wav").read_bytes()) if note["speech"] else None
        except FileNotFoundError:
            return None
        return Reply(**{**note, "speech": speech, "events": [Event(**each) for each in note["events"]]})
