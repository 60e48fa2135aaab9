"""The errors that the schema cannot see: unknown names, unusable scales, and options that a plug-in refuses."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

from pydantic import BaseModel, ValidationError

from challenge.common import registry
from challenge.common.problems import Message
from challenge.protocol.options import declared_by, task_option_classes
from challenge.protocol.schema import Dimension, Judging, Protocol, Task
from challenge.protocol.validation_messages import Mistake, describe_validation

PromptMistake = tuple[int | None, Message]  # a line of a supplied prompt, and what is wrong there
MAX_SCALE_VALUES = 101


def find_mistakes(protocol: Protocol) -> Iterator[Mistake]:
    tasks = [task.key for task in protocol.tasks]
    dimensions = [dimension.key for dimension in protocol.dimensions]
    yield from _repeats("languages", protocol.languages)
    yield from _repeats("tasks", tasks)
    yield from _repeats("dimensions", dimensions)
    yield from _repeats("components", [component.key for component in protocol.components])
    yield from _entry("reader", protocol.reader, registry.readers, "reading", protocol.reading)
    yield from _aggregator(protocol)
    for number, task in enumerate(protocol.tasks, 1):
        yield from _task(f"tasks[{number}]", task, protocol)
    for number, dimension in enumerate(protocol.dimensions, 1):
        yield from find_unknown_names(f"dimensions[{number}].tasks", dimension.tasks, tasks)
        yield from list(_scale(f"dimensions[{number}]", dimension)) or _penalty(f"dimensions[{number}]", dimension)
    for number, component in enumerate(protocol.components, 1):
        yield from find_unknown_names(f"components[{number}].dimensions", component.dimensions, dimensions)
    yield from _side_by_side(protocol)
    weights = [component.weight for component in protocol.components if component.weight is not None]
    if weights and abs(sum(weights) - 1) > 1e-6:
        yield "components", Message("the weights add up to %(total)s, not to 1", total=round(sum(weights), 6))


def _side_by_side(protocol: Protocol) -> Iterator[Mistake]:
    rules, asked = protocol.side_by_side, [each.key for each in protocol.dimensions_of(scored_by="side-by-side")]
    if bool(rules) != bool(asked):
        yield "side_by_side", Message("this table and a dimension that is scored by “side-by-side” need each other")
    elif rules and rules.method == "mushra" and len(asked) > 1:
        yield "dimensions", Message("MUSHRA asks one question")
    elif rules and rules.reference and rules.method != "mushra":
        yield "side_by_side.reference", Message("only MUSHRA has a reference")
    elif rules and rules.reference and protocol.reading.get("testset_holds") != "reference":
        yield "side_by_side.reference", Message("this needs testset_holds = “reference” under [reading]")
    for number, component in enumerate(protocol.components, 1):
        if set(component.dimensions) & set(asked):
            yield f"components[{number}].dimensions", Message("side-by-side answers cannot enter a final")


def _aggregator(protocol: Protocol) -> list[Mistake]:
    """Valid options may still name something that the protocol lacks. An aggregator's `find_mistakes` checks that."""
    mistakes = list(_entry("aggregator", protocol.aggregator, registry.aggregators, "scoring", protocol.scoring))
    if not mistakes and (find := getattr(registry.aggregators[protocol.aggregator], "find_mistakes", None)):
        return list(find(protocol))
    return mistakes


def _task(key: str, task: Task, protocol: Protocol) -> Iterator[Mistake]:
    # A reader that declares its task options refuses any that no plug-in reads. Elsewhere those are warnings.
    for model in declared_by(registry.readers, [protocol.reader], "TaskOptions"):
        known = {name for each in task_option_classes(protocol, task) for name in each.model_fields}
        own = {name: value for name, value in task.options.items() if name in model.model_fields or name not in known}
        yield from find_invalid_values(model, f"{key}.options", own)
    yield from find_unknown_names(f"{key}.scorers", task.scorers, registry.scorers.names())
    if task.judge:
        judge = task.judge
        yield from _entry(f"{key}.judge.view", judge.view, registry.judge_inputs, f"{key}.judge.options", judge.options)
        dimensions = [dimension.key for dimension in protocol.dimensions_of(task.key)]
        yield from find_unknown_names(f"{key}.judge.also_scores", judge.also_scores, dimensions)
        yield from _prompt(f"{key}.judge", judge)
    elif protocol.dimensions_of(task.key, "judge"):
        yield f"{key}.judge", Message("this table is required, as the judge scores a dimension of this task")
    if protocol.dimensions_of(task.key, "scorer") and not task.scorers:
        yield f"{key}.scorers", Message("this key is required, as a scorer scores a dimension of this task")


def _prompt(key: str, judge: Judging) -> Iterator[Mistake]:
    if judge.prompt_file:
        cause = Message("only the command line reads files; remove this key, and supply the file under Judge, Prompts")
        yield f"{key}.prompt_file", cause
    if judge.prompt and judge.view in registry.judge_inputs and (mistake := find_prompt_mistake(judge, judge.prompt)):
        line, cause = mistake
        yield f"{key}.prompt", Message("in its line %(line)s, %(cause)s", line=line, cause=cause) if line else cause


def find_prompt_mistake(judge: Judging, prompt: str) -> PromptMistake | None:
    """A judge input that takes supplied prompts has a `prompt_form`, which checks them."""
    form = getattr(registry.judge_inputs[judge.view], "prompt_form", None)
    if form is None:
        return None, Message("the judge view “%(view)s” takes no supplied prompt", view=judge.view)
    mistake: PromptMistake | None = form.find_mistake(prompt)
    return mistake


def _scale(key: str, dimension: Dimension) -> Iterator[Mistake]:
    values: list[Any] = [level.value for level in dimension.levels]
    yield from _repeats(f"{key}.levels", values)
    if dimension.scored_by == "side-by-side":
        if values:
            yield f"{key}.levels", Message("remove this key, as the side-by-side test has a scale of its own")
    elif dimension.scored_by != "scorer" and len(values) < 2:
        yield f"{key}.levels", Message("a scale needs at least two levels")
    elif dimension.is_labels and not all(isinstance(value, str) for value in values):
        yield f"{key}.levels", Message("levels must be all numbers or all labels")
    elif dimension.step and values and not dimension.is_labels:
        steps = (max(values) - min(values)) / dimension.step
        if steps >= MAX_SCALE_VALUES or abs(steps - round(steps)) > 1e-6:
            yield f"{key}.step", Message("the step must divide the scale into at most 100 equal parts")


def _penalty(key: str, dimension: Dimension) -> Iterator[Mistake]:
    """A number may lie off the scale, as 0 does for 1 to 5, but a label must be one of the levels."""
    if dimension.penalty is not None and (dimension.is_labels or isinstance(dimension.penalty, str)):
        yield from find_unknown_names(
            f"{key}.penalty", [str(dimension.penalty)], [str(value) for value in dimension.values]
        )


def _entry(key: str, name: str, entries: registry.Registry, table: str, options: dict[str, Any]) -> Iterator[Mistake]:
    yield from find_unknown_names(key, [name], entries.names())
    for model in declared_by(entries, [name], "Options"):
        yield from find_invalid_values(model, table, options)


def find_invalid_values(model: type[BaseModel], table: str, options: dict[str, Any]) -> Iterator[Mistake]:
    try:
        model.model_validate(options)
    except ValidationError as error:
        yield from describe_validation(error, table)


def find_unknown_names(key: str, names: Collection[str], known: Collection[str]) -> Iterator[Mistake]:
    for name in names:
        if name not in known:
            yield key, Message("“%(name)s” is not one of: %(known)s", name=name, known=", ".join(known))


def _repeats(key: str, names: Collection[Any]) -> Iterator[Mistake]:
    for name, count in Counter(names).items():
        if count > 1:
            yield key, Message("“%(name)s” appears more than once", name=name)
