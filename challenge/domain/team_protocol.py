"""The protocol file that teams get for `humdial check`."""

from typing import Any

import tomlkit

from challenge.protocol import Protocol, Task
from challenge.readers.intake import Reader, reader_for

_HEADER = """\
# For `humdial check` only. This says how the challenge reads a package, and nothing of how it is scored.
# The dimensions are stand-ins, and so is any scored_turn other than "last".
"""


def protocol_for_teams(protocol: Protocol) -> str:
    """Copies only what reading needs, so that prompts, comments and any future setting stay with the organizers."""
    reader = reader_for(protocol)
    needed_by = {
        need: [task.key for task in protocol.tasks if need in protocol.needs_of(task.key)] for need in ("text", "audio")
    }
    levels = [{"value": value, "text": ""} for value in (0, 1)]
    tables = {
        **protocol.model_dump(include={"format", "name", "title", "languages", "reader", "reading"}),
        "tasks": [{"key": task.key, "title": task.key, "options": _options(reader, task)} for task in protocol.tasks],
        "dimensions": [
            {"key": need, "title": need, "tasks": tasks, "needs": [need], "scored_by": "raters", "levels": levels}
            for need, tasks in needed_by.items()
            if tasks
        ],
    }
    return _HEADER + tomlkit.dumps(tables)


def _options(reader: Reader, task: Task) -> dict[str, Any]:
    options = {name: task.options[name] for name in ("file", *reader.task_options_read) if name in task.options}
    # The real rule would help a team to find the turn. Without labels, `check` covers every turn under any such rule.
    if task.options.get("scored_turn", "last") != "last":
        options["scored_turn"] = "second-emotional"
    return options


def can_check_against_inputs(protocol: Protocol) -> bool:
    """Whether a team can check its package against its inputs. Other readers need the labelled test set."""
    return protocol.reader in ("dialogues", "duplex", "audio-folders")
