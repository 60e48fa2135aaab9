"""Turns the arguments of the Python functions into what the readers take."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from challenge.audio.channels import parse_channel
from challenge.common.problems import InputError, Problem
from challenge.common.tables.reader import Table, is_blank, table_of
from challenge.protocol import Protocol, find_protocol_warnings, load_protocol

AnyPath = str | os.PathLike[str]
PathOrRows = AnyPath | Iterable[Mapping[Any, Any]]


class ArgumentError(InputError):
    """The arguments contradict each other, whatever the files hold."""


@contextmanager
def unreadable_as_input_error() -> Iterator[None]:
    """A decorator, by which callers need to catch only InputError."""
    try:
        yield
    except OSError as error:
        if error.filename is None:
            raise
        file = str(error.filename)
        raise InputError("This file cannot be read: %(detail)s.", file=file, detail=error.strerror) from error


def existing_path(path: AnyPath) -> Path:
    os.stat(path)  # noqa: PTH116 - Path("") would stand for the current folder.
    return Path(path)


def open_protocol(protocol: AnyPath | Protocol) -> tuple[Protocol, list[Problem]]:
    """The protocol and its warnings. Whoever has loaded one already has had its warnings."""
    if isinstance(protocol, Protocol):
        return protocol, []
    loaded = load_protocol(name := os.fspath(protocol))
    return loaded, find_protocol_warnings(loaded, name)


def reader_settings(options: Mapping[str, str] | None, channel: str | None) -> dict[str, Any]:
    return {**(options or {}), **({"channel": parse_channel(channel)} if channel else {})}


def open_table(source: PathOrRows, name: str = "rows") -> Path | Table:
    """Rows become a table, which messages call by `name`. They are numbered from 1."""
    if isinstance(source, str | os.PathLike):
        return existing_path(source)
    rows = source.to_dict("records") if hasattr(source, "to_dict") else source  # A DataFrame iterates over headings.
    records = []
    for line, row in enumerate(rows, start=1):
        if not isinstance(row, Mapping):
            raise InputError("Each row must be a dictionary from headings to values.", file=name, line=line)
        if None in row:  # This is where csv.DictReader puts surplus cells.
            raise InputError(
                "This line has more cells than the header. Does a value hold an unquoted separator?",
                file=name,
                line=line,
            )
        record = {str(heading).strip("\ufeff \t"): _cell(value) for heading, value in row.items()}
        if any(record.values()):
            records.append((line, record))
    if not records:
        raise InputError("There are no rows.", file=name)
    return table_of(name, "", records)


def _cell(value: object) -> str:
    """pandas marks a gap with NaN or NA, and turns the whole numbers of a column with gaps into floats."""
    if isinstance(value, str):
        return value.strip()
    text = str(value)
    return "" if is_blank(text) else text.removesuffix(".0")
