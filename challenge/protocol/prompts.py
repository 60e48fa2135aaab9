"""Prompts that a user supplies, such as a benchmark's own. A protocol holds their text."""

import hashlib

from challenge.protocol.schema import Protocol


def supplied_prompt_hashes(protocol: Protocol) -> dict[str, str]:
    """By task, the SHA-256 of its supplied prompt in UTF-8. Tasks that use the built-in prompt are absent."""
    return {
        task.key: hashlib.sha256(task.judge.prompt.encode()).hexdigest()
        for task in protocol.tasks
        if task.judge and task.judge.prompt
    }
