"""Assembling a whole test set, into a folder or a ZIP that appears only once it is complete."""

import tempfile
import zipfile
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from authoring.assembly.datasheet import Origin, datasheet_files, describe
from authoring.assembly.layouts import Layout, Timing
from authoring.assembly.recordings import LineId, Recording, read_performance
from authoring.assembly.scripts import ScriptData
from authoring.assembly.speech import RATE
from challenge.common.problems import InputError, Report
from challenge.protocol import Protocol

Write = Callable[[str, bytes], None]


def assemble_testset(
    protocol: Protocol,
    scripts: Sequence[ScriptData],
    recordings: Mapping[LineId, Recording],
    out: Path,
    report: Report,
    *,
    timing: Timing,
    origin: Origin,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, Any]:
    """Returns the datasheet. If `report` has or gets an error, it raises all of them and writes nothing.

    The scripts are checked ones, of one split. The caller has reported each line that has no recording.
    """
    layout = Layout(protocol, timing, report)
    spoken: dict[Hashable, int] = {}  # samples, by recording: one that two tasks share counts once
    with _writing(out) as write:
        for done, script in enumerate(scripts):
            on_progress(done, len(scripts))
            performances = [
                performance
                for line in script.lines
                if (recording := recordings.get((script.id, line.number)))
                and (performance := read_performance(script, line, recording, report))
            ]
            for each in performances:
                spoken[recordings[script.id, each.line.number].identity] = each.speech.end - each.speech.start
            with report.catching():
                for file in () if report.errors else layout.item_files(script, performances):
                    write(*file)
        report.raise_errors()
        layout.warn_of_echoes()
        sheet = describe(layout, scripts, origin, sum(spoken.values()) / RATE)
        for file in [*layout.last_files(), *datasheet_files(protocol, sheet)]:
            write(*file)
    return sheet


def refuse_existing(out: Path) -> None:
    if (out.exists() or out.is_symlink()) and not (out.is_dir() and not any(out.iterdir())):
        raise InputError("This exists already, and is never overwritten. Choose a new name.", file=str(out))


@contextmanager
def _writing(out: Path) -> Iterator[Write]:
    refuse_existing(out)
    home = next(folder for folder in (out.absolute(), *out.absolute().parents) if folder.is_dir())
    with tempfile.TemporaryDirectory(prefix=".assembling-", dir=home) as scratch:
        draft = Path(scratch, "testset")
        is_zip = out.suffix.lower() == ".zip" and not out.is_dir()
        with (_zip if is_zip else _folder)(draft) as write:
            yield write
        if out.is_dir() and home == out.absolute():  # An empty folder stays the same one: a shell may stand in it.
            for child in sorted(draft.iterdir()):
                child.rename(out / child.name)
        else:
            refuse_existing(out)
            out.parent.mkdir(parents=True, exist_ok=True)
            draft.rename(out)


@contextmanager
def _folder(path: Path) -> Iterator[Write]:
    def write(name: str, data: bytes) -> None:
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(data)

    yield write


@contextmanager
def _zip(path: Path) -> Iterator[Write]:
    with zipfile.ZipFile(path, "w") as archive:

        def write(name: str, data: bytes) -> None:
            entry = zipfile.ZipInfo(name)  # It has a fixed date, so equal sets are equal archives.
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED, compresslevel=1)

        yield write
