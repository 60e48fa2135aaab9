"""What the apps above plug in. Protocols name these entries. An entry is a dotted path, imported on first use."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, Literal

from challenge.problems import Message


class Registry:
    def __init__(self) -> None:
        self._paths: dict[str, str] = {}

    def add(self, name: str, path: str) -> None:
        if self._paths.setdefault(name, path) != path:
            raise ValueError(f"{name!r} is already registered as {self._paths[name]}")

    def names(self) -> list[str]:
        return sorted(self._paths)

    def __contains__(self, name: str) -> bool:
        return name in self._paths

    def __getitem__(self, name: str) -> Any:
        return resolve_name(self._paths[name])


# An entry that has an `Options` attribute, a pydantic model, gets its table of the protocol checked against it.
readers = Registry()  # Protocol.reader, with Protocol.reading
scorers = Registry()  # Task.scorers, with Task.options
judge_views = Registry()  # Judging.view, with Judging.options
aggregators = Registry()  # Protocol.aggregator, with Protocol.scoring

job_handlers = Registry()  # Job.kind -> function(Job) -> JSON result
job_cleanups = Registry()  # Job.kind -> function(Job), called in the transaction in which a job fails for good
stages = Registry()  # challenge.jobs.runs.Stage


@dataclass(frozen=True)
class Tab:
    """An entry of a challenge's menu. Its URL takes the challenge's slug, and it is current for all paths below."""

    title: Message
    url_name: str
    group: Literal["setup", "evaluate", "results", "manage"]
    order: int
    roles: tuple[str, ...] = ("organizer", "auditor")
    applies: Callable[[Any], bool] = lambda challenge: True
    icon: str = ""


tabs: list[Tab] = []
