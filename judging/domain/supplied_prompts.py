"""Giving tasks a prompt of the user's in place of the built-in one, and what the user should know of it."""

from collections.abc import Sequence

from challenge.common import registry
from challenge.common.problems import InputError, Message
from challenge.protocol import Protocol, Task, parse_protocol
from challenge.protocol.checks import find_prompt_mistake
from challenge.protocol.prompts import check_prompt_text, write_prompts
from judging.llm.prompts import asks_for

NOT_FENCED_OFF = Message(
    "A supplied prompt is filled as it stands, so replies are not fenced off from its instructions, and one that "
    "addresses the judge may sway it. The audit still flags such replies."
)


def tasks_taking_prompts(protocol: Protocol) -> list[Task]:
    return [
        task for task in protocol.tasks if task.judge and hasattr(registry.judge_inputs[task.judge.view], "prompt_form")
    ]


def prompt_fields(task: Task) -> Sequence[str]:
    """The fields that the task's judge input fills in. Empty where the prompt is sent as it stands."""
    fields: Sequence[str] = registry.judge_inputs[task.judge.view].prompt_form.fields if task.judge else ()
    return fields


def with_prompt(source: str, prompt: str, tasks: Sequence[str] = (), *, file: str = "") -> str:
    """The protocol's text with this prompt for these tasks, or for all that take one. Raises InputError."""
    check_prompt_text(prompt, file)
    chosen = _choose_tasks(source, tasks)
    for task in chosen:
        if task.judge and (mistake := find_prompt_mistake(task.judge, prompt)):
            line, cause = mistake
            raise InputError("This prompt cannot be used: %(cause)s.", file=file, line=line, cause=cause)
    return write_prompts(source, {task.key: prompt for task in chosen})


def with_built_in_prompts(source: str, tasks: Sequence[str] = ()) -> str:
    return write_prompts(source, {task.key: "" for task in _choose_tasks(source, tasks)})


def prompt_warnings(protocol: Protocol) -> list[Message]:
    """Warns of a prompt that names no score's key. It is likely another task's, and no verdict could be read."""
    return [
        Message(
            "The supplied prompt of %(task)s does not mention %(names)s. The judge's answer must give its score "
            "under such a key, so check that this is the right file.",
            task=task.key,
            names=" / ".join([dimension.key, *dimension.aliases]),
        )
        for task in protocol.tasks
        if task.judge and task.judge.prompt
        for dimension in protocol.dimensions_of(task.key, "judge")
        if not asks_for(task.judge.prompt, dimension)
    ]


def _choose_tasks(source: str, names: Sequence[str]) -> list[Task]:
    known = {task.key: task for task in tasks_taking_prompts(parse_protocol(source))}
    if not known:
        raise InputError("No task of this protocol takes a supplied prompt.")
    for name in names:
        if name not in known:
            raise InputError(
                "“%(name)s” is not a task that takes a supplied prompt. These do: %(known)s.",
                name=name,
                known=", ".join(known),
            )
    return [known[name] for name in names or known]
