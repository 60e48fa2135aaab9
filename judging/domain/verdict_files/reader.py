"""Finds the verdicts in a file, a folder or a ZIP."""

import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from challenge.common import limits, registry
from challenge.common.packages import Package
from challenge.common.problems import InputError, Report
from challenge.common.text import decode_text, refuse_large_text
from challenge.protocol import Protocol
from judging.domain.verdict_files.formats import FileVerdict, VerdictFormat
from judging.domain.verdict_files.humdial_scripts import looks_like_script_output, read_script_output

SUFFIXES = (".jsonl", ".json", ".ndjson")
MOST_TEXT_BYTES = 256 * limits.MB
FOLDERS_THAT_TELL = 2  # above a path: a scenario's folder, and its language's


def read_verdicts(path: Path, protocol: Protocol, report: Report, name: str = "") -> list[FileVerdict]:
    """`name` is an upload's own name. Files are named with the folders above them, which may tell their language."""
    if not path.exists():
        raise InputError("There is no such file or folder.", file=str(path))
    shown = PurePosixPath(name) if name else PurePosixPath(*path.resolve().parts[1:][-FOLDERS_THAT_TELL - 1 :])
    formats: list[VerdictFormat] = [registry.verdict_formats[each]() for each in registry.verdict_formats.names()]
    if path.is_dir() or shown.suffix.lower() == ".zip" or zipfile.is_zipfile(path):
        with Package(path, name) as package:
            verdicts = list(_read_package(package, shown, formats, protocol, report))
    else:
        refuse_large_text(path.stat().st_size, str(shown))
        text = decode_text(path.read_bytes(), str(shown))
        read = next((each.read for each in formats if each.matches(str(shown))), read_script_output)
        verdicts = list(read(text, str(shown), protocol, report))
    if not verdicts and not report.errors:
        raise InputError(
            "No verdicts were found. Give the scripts' output: a file, or a folder or ZIP of them.", file=str(shown)
        )
    return verdicts


def _read_package(
    package: Package, root: PurePosixPath, formats: list[VerdictFormat], protocol: Protocol, report: Report
) -> Iterator[FileVerdict]:
    members = [member for member in package.members if member.path.suffix.lower() in SUFFIXES]
    if sum(member.size for member in members) > MOST_TEXT_BYTES:
        limit = MOST_TEXT_BYTES // limits.MB
        raise InputError("Verdict files may come to at most %(limit)s MB in all.", file=str(root), limit=limit)
    for member in members:
        name = str(root / member.path)
        try:
            text = package.read_text(member)
        except InputError as error:
            report.add(error.problems)
            continue
        if known := next((each for each in formats if each.matches(name)), None):
            yield from known.read(text, name, protocol, report)
        elif looks_like_script_output(text):
            yield from read_script_output(text, name, protocol, report)
