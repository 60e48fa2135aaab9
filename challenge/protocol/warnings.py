"""What is probably a mistake in a protocol that loads, such as an option that nothing reads.

These are not errors, because files in format 1 that have them must keep loading.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from pydantic import BaseModel

from challenge.common import registry
from challenge.common.problems import Message, Problem
from challenge.protocol.checks import find_invalid_values, find_unknown_names
from challenge.protocol.options import WAITED, ProfileOptions, declared_by, task_option_classes
from challenge.protocol.schema import Protocol, Task
from challenge.protocol.validation_messages import Mistake


def find_protocol_warnings(protocol: Protocol, file: str = "") -> list[Problem]:
    """Show these wherever a protocol is read, whether it comes from a file, a challenge or a release."""
    causes: dict[str, Message] = {}
    for key, cause in _find_doubts(protocol):
        causes.setdefault(key, cause)  # Several plug-ins may read one option.
    return [
        Problem("warning", Message("%(key)s: %(cause)s.", key=key, cause=cause), file) for key, cause in causes.items()
    ]


def find_unread_keys(table: str, keys: Iterable[str], known: Collection[str]) -> Iterator[Mistake]:
    for key in keys:
        if key in known:
            continue
        cause = Message("this protocol has no use for this option, so it is ignored")
        if nearest := get_close_matches(key.casefold(), known, n=1):
            cause = Message("this option is unknown, so it is ignored; the nearest is “%(name)s”", name=nearest[0])
        yield f"{table}.{key}", cause


def _find_doubts(protocol: Protocol) -> Iterator[Mistake]:
    if protocol.reader in registry.readers:
        yield from registry.readers[protocol.reader].find_warnings(protocol)
    for number, task in enumerate(protocol.tasks, 1):
        classes: list[type[BaseModel]] = [*task_option_classes(protocol, task), ProfileOptions]
        yield from _check_table(f"tasks[{number}].options", task.options, classes)
        yield from _check_success(f"tasks[{number}].options.success", task, protocol)
        if task.judge:
            classes = declared_by(registry.judge_inputs, [task.judge.view], "Options")
            yield from _check_table(f"tasks[{number}].judge.options", task.judge.options, classes)
    classes = declared_by(registry.aggregators, [protocol.aggregator], "DimensionOptions")
    for number, dimension in enumerate(protocol.dimensions, 1):
        yield from _check_table(f"dimensions[{number}].options", dimension.options, classes)


def _check_table(table: str, options: Mapping[str, Any], classes: Sequence[type[BaseModel]]) -> Iterator[Mistake]:
    yield from find_unread_keys(table, options, {name for model in classes for name in model.model_fields})
    for model in classes:
        own = {name: value for name, value in options.items() if name in model.model_fields}
        yield from find_invalid_values(model, table, own)


def _check_success(key: str, task: Task, protocol: Protocol) -> Iterator[Mistake]:
    """No reply can earn a misspelt label, so every team would fail the task."""
    labels = [str(value) for each in protocol.dimensions if each.is_labels for value in each.values]
    if labels and "success" in task.options:
        yield from find_unknown_names(key, [str(task.options["success"])], [*labels, WAITED])
