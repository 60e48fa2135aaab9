"""A script and its lines, as plain data."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from challenge.common.tables.headers import Vocabulary
from challenge.readers.intake import ItemId

Role = Literal["user", "other"]
BREAK = "[break]"  # marks the pause in a request
BREAK_MARK = re.compile(r"\s*[\[【［]\s*break\s*[\]】］]\s*", re.IGNORECASE)
SPLITS = ("dev", "test")
ABOUT = ("split", "status", "topic", "drafted_by")  # the columns that hold for a whole script

_ROLES = Vocabulary(
    {
        "user": ["the user", "用户", "使用者"],
        "other": ["others", "other speaker", "third party", "third", "bystander", "旁人", "他人", "第三方", "其他人"],
        "assistant": ["system", "bot", "助手", "语音助手", "系统"],
    }
)


def role_named(speaker: str) -> str | None:
    """Gives "user", "other" or "assistant", and None for a person's name."""
    return _ROLES.find(speaker)


@dataclass(frozen=True)
class LineData:
    number: int  # its recording is <item>_<number>
    speaker: str  # a role, a person's name, or nothing
    text: str
    emotion: str = ""
    actor: str = ""  # who performs it, where `speaker` is a role
    row: int | None = None  # in the table

    @property
    def person(self) -> str:
        """Who is heard, if that is known."""
        return self.actor or ("" if role_named(self.speaker) else self.speaker)


@dataclass(frozen=True)
class ScriptData:
    """What is said in one item. The lines are in the order in which they are spoken."""

    item: str
    language: str
    task: str
    lines: tuple[LineData, ...]
    split: str = ""  # one of SPLITS, or nothing
    topic: str = ""
    drafted_by: str = ""  # the model
    status: str = ""  # of its review, as the table has it unless it is a known one
    revision: str = ""  # a digest of the script when the table was downloaded
    file: str = ""  # the table, as messages name it

    @property
    def id(self) -> ItemId:
        return ItemId(self.language, self.task, self.item)

    def place(self, line: LineData | None = None) -> dict[str, Any]:
        """The `file` and `line` of a problem with this line, or with the whole script."""
        first = line or next(iter(self.lines), None)
        return {"file": self.file, "line": first.row if first else None}
