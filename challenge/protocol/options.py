"""The `options` tables of a protocol, and which plug-ins read them.

A plug-in declares the options that it reads as a `Settings` class. `TaskOptions` is its part of a task's options, which
the reader, the scorers, the judge input and the aggregator share. `Options` is the table that it has to itself:
`reading` for a reader, `judge.options` for a judge input and `scoring` for an aggregator. An aggregator may also
declare `DimensionOptions`.
"""

from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel

from challenge.common import registry
from challenge.protocol.schema import Protocol, Settings, Task

WAITED = "waited"


class ProfileOptions(Settings):
    """The options by which a full-duplex task takes part in the duplex profile."""

    cell: str = ""
    success: str = ""  # the label that counts as a success, or "waited"
    success_measure: dict[Literal["key", "equals"], str | int | float] = {}  # or else the measured value that does


def declared_by(entries: registry.Registry, names: Iterable[str], attribute: str) -> list[type[BaseModel]]:
    """The option classes that these plug-ins have under this attribute. An unknown plug-in has none."""
    return [model for name in names if name in entries and (model := getattr(entries[name], attribute, None))]


def task_option_classes(protocol: Protocol, task: Task) -> list[type[BaseModel]]:
    """The `TaskOptions` of every plug-in that works on this task."""
    return [
        *declared_by(registry.readers, [protocol.reader], "TaskOptions"),
        *declared_by(registry.scorers, task.scorers, "TaskOptions"),
        *declared_by(registry.judge_inputs, [task.judge.view] if task.judge else [], "TaskOptions"),
        *declared_by(registry.aggregators, [protocol.aggregator], "TaskOptions"),
    ]
