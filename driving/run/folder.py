"""The folder that a drive fills. It is a package, and its hidden `.drive` holds what is needed to resume."""

import json
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from challenge.common.files import replacing
from challenge.common.packages import DRIVE_SUFFIX
from challenge.common.problems import InputError
from challenge.readers.drive_record import RECORD_FILE, TAKES_FOLDER, DriveRecord, Take
from driving.run.scripts import Part, Performance


class FolderInUse(InputError):
    """Unlike the other refusals, this one passes by itself."""


class DriveFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.state = self.path / ".drive"

    @contextmanager
    def claim(self, identity: dict[str, Any]) -> Iterator[None]:
        """Only one drive writes here at a time, and only one with the same system and test set as the takes."""
        marker = self.state / "identity"
        if not marker.exists() and any(not each.name.startswith(".") for each in self.path.glob("*")):
            raise InputError("This folder holds other files. Give an empty or a new one.", file=str(self.path))
        self.state.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.state / "lock", timeout=0).acquire()
        except Timeout:
            raise FolderInUse("Another drive is writing into this folder.", file=str(self.path)) from None
        with lock:
            earlier = json.loads(marker.read_bytes()) if marker.exists() and self.holds_work() else identity
            if changed := [name for name in {**earlier, **identity} if earlier.get(name) != identity.get(name)]:
                raise InputError(
                    "This folder holds a drive that differs in: %(names)s. Give another folder.",
                    file=str(self.path),
                    names=", ".join(changed),
                )
            self._write(marker, json.dumps(identity).encode())
            yield

    def holds_work(self) -> bool:
        return bool(self.begun() or any(self.state.glob("notes/*/*.note")))

    def begun(self) -> set[str]:
        """The names of the parts that have files in the package."""
        return {each.name for each in self.state.glob("parts/[!.]*")}

    def notes(self, part: Part) -> Path:
        return self.state / "notes" / part.name

    def take(self, part: Part) -> Take | None:
        """None unless all of the part's files are there, so deleting an output has it driven again."""
        try:
            files = self._contents(part)["files"]
            take = Take.model_validate_json(self._take_path(part).read_bytes())
        except (FileNotFoundError, ValueError):
            return None
        return take if all((self.path / name).is_file() for name in files) else None

    def keep(self, part: Part, performance: Performance) -> None:
        """The take is written last, and marks the part as done."""
        self._take_path(part).unlink(missing_ok=True)
        contents = {"files": list(performance.files), "lines": performance.lines}
        self._write(self.state / "parts" / part.name, json.dumps(contents).encode())
        for name, data in performance.files.items():
            self._write(self.inside(name), data)
        self._write(self._take_path(part), performance.take.model_dump_json().encode())
        shutil.rmtree(self.notes(part), ignore_errors=True)

    def replace_files(self, sources: dict[str, Path]) -> None:
        """Puts these files, by their names in the package, in the place of all outputs and takes."""
        for each in [*self.path.glob("[!.]*"), self.state / "parts"]:
            if each.is_dir():
                shutil.rmtree(each)
            elif each.name != RECORD_FILE:
                each.unlink(missing_ok=True)
        for name, source in sources.items():
            self._write(self.inside(name), source.read_bytes())

    def write_lists(self, done: Sequence[Part]) -> None:
        lists: dict[str, list[str]] = defaultdict(list)
        for part in done:
            for name, lines in self._contents(part)["lines"].items():
                lists[name] += [json.dumps(line, ensure_ascii=False) + "\n" for line in lines]
        for name, lines in lists.items():
            self._write(self.inside(name), "".join(lines).encode())

    def record(self) -> DriveRecord | None:
        try:
            return DriveRecord.model_validate_json((self.path / RECORD_FILE).read_bytes())
        except (FileNotFoundError, ValueError):
            return None

    def write_record(self, record: DriveRecord) -> None:
        self._write(self.path / RECORD_FILE, record.model_dump_json(indent=1).encode())

    def inside(self, name: str, root: Path | None = None) -> Path:
        """Names are made of a test set's ids, which could hold anything."""
        root = root or self.path
        if not (path := (root / name).resolve()).is_relative_to(root):
            raise InputError("This path leads outside the package.", file=name)
        return path

    def _contents(self, part: Part) -> Any:
        return json.loads((self.state / "parts" / part.name).read_bytes())

    def _take_path(self, part: Part) -> Path:
        return self.path / TAKES_FOLDER / f"{part.name}{DRIVE_SUFFIX}"

    def _write(self, path: Path, data: bytes) -> None:
        with replacing(path) as file:
            file.write(data)
