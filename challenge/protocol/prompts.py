"""Prompts that a user supplies, such as a benchmark's own. A protocol holds their text, so it needs no other file."""

import hashlib
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import String

from challenge.common.problems import InputError
from challenge.common.text import read_text_file
from challenge.protocol.schema import Protocol

MOST_PROMPT_CHARACTERS = 100_000
_NEEDS_ESCAPE = re.compile(r'[\x00-\x08\x0b-\x1f\x7f\\]|"(?=""|"?\Z)')
_SHORT_ESCAPES = {"\\": "\\\\", '"': '\\"'}


def supplied_prompt_hashes(protocol: Protocol) -> dict[str, str]:
    """By task, the SHA-256 of its supplied prompt in UTF-8. Tasks that use the built-in prompt are absent."""
    return {
        task.key: hashlib.sha256(task.judge.prompt.encode()).hexdigest()
        for task in protocol.tasks
        if task.judge and task.judge.prompt
    }


def check_prompt_text(text: str, file: str) -> str:
    if not text.strip():
        raise InputError("This prompt is empty.", file=file)
    if len(text) > MOST_PROMPT_CHARACTERS:
        raise InputError("A prompt may have at most %(limit)s characters.", file=file, limit=MOST_PROMPT_CHARACTERS)
    return text


def write_prompts(source: str, prompts: Mapping[str, str]) -> str:
    """A protocol's TOML with these prompts, by task. An empty one brings the built-in prompt back."""
    document: Any = tomlkit.parse(source)
    for task in document["tasks"]:
        if (prompt := prompts.get(task["key"])) is not None:
            task["judge"].pop("prompt_file", None)
            if prompt:
                task["judge"]["prompt"] = _as_toml(prompt)
            else:
                task["judge"].pop("prompt", None)
    return tomlkit.dumps(document)


def inline_prompt_files(source: str, path: Path) -> str:
    """Replaces each `judge.prompt_file` of the protocol at `path` by that file's text."""
    try:
        tasks = tomllib.loads(source)["tasks"]
        files = {
            task["key"]: path.parent / name for task in tasks if (name := task.get("judge", {}).get("prompt_file"))
        }
    except (tomllib.TOMLDecodeError, RecursionError, KeyError, TypeError, AttributeError):
        return source  # Checking the protocol names the mistake.
    prompts = {task: check_prompt_text(read_text_file(file), str(file)) for task, file in files.items()}
    return write_prompts(source, prompts) if prompts else source


def _as_toml(text: str) -> String:
    """Writes a multi-line string, so that people can read it. TOML drops one line break after the opening quotes."""
    escaped = _NEEDS_ESCAPE.sub(lambda found: _SHORT_ESCAPES.get(found[0]) or f"\\u{ord(found[0]):04x}", text)
    return tomlkit.string(f"\n{escaped}", multiline=True, escape=False)
