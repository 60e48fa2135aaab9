"""The kinds of file that `import verdicts` reads. Each is listed in `humdial/plugins.py`."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from typing import Protocol as Interface

from challenge.common.problems import Report
from challenge.protocol import Protocol


@dataclass(frozen=True)
class FileVerdict:
    """One verdict as a file gives it. The import finds its item, and checks the scores against their scales."""

    file: str
    line: int | None
    item_key: str
    scores: dict[str, Any]  # by a dimension's key or alias; empty when the file says that judging failed
    task: str | None = None  # None: the dimensions tell it
    language: str | None = None  # None: the item's key, the file's path or the import's option tells it
    reasons: dict[str, str] = field(default_factory=dict)
    comment: str = ""
    error: str = ""  # why judging failed
    model: str = ""
    raw: str = ""


class VerdictFormat(Interface):
    """A file goes to the first format that matches it, and one that none matches to the organisers' JSON Lines."""

    def matches(self, name: str) -> bool:
        """`name` is the file's path, with slashes, and with the folders that hold it."""

    def read(self, text: str, name: str, protocol: Protocol, report: Report) -> Iterator[FileVerdict]: ...
