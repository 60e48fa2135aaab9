"""Schemathesis loads these. They get requests past the first checks, and keep made-up addresses from the server."""

import json
import random
from pathlib import Path
from typing import Any

import schemathesis

SETTINGS = json.loads(Path("hooks.json").read_bytes())
_random = random.Random(1)


@schemathesis.hook
def before_call(context: Any, case: Any, kwargs: Any) -> None:
    valid = next((body for end, body in SETTINGS["bodies"].items() if case.path.endswith(end)), None)
    if valid and case.media_type == "application/json" and isinstance(case.body, dict):
        made_up = _random.sample(list(case.body.items()), min(_random.randrange(3), len(case.body)))
        case.body = valid | dict(made_up)
    case.body = _pin(case.body)


@schemathesis.hook
def after_call(context: Any, case: Any, response: Any) -> None:
    with Path("answers.tsv").open("a", encoding="utf-8") as answers:
        answers.write(f"{case.operation.label}\t{response.status_code}\n")


def _pin(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {name: SETTINGS["pinned"].get(name) or _pin(part) for name, part in value.items()}
