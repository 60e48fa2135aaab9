"""Which scripts can be assembled now, and why the others cannot."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from authoring.assembly.recordings import LineId
from authoring.assembly.rules import check_script, scenario_of, scored_position
from authoring.assembly.scripts import ScriptData
from authoring.domain.casting import cast_lines, current_takes
from authoring.domain.scripts import data_of
from authoring.models import Actor, Script, Take
from challenge.common.names import fold
from challenge.common.problems import Message, Report
from challenge.common.text import digest_of
from challenge.models import Challenge
from challenge.protocol import Protocol
from challenge.readers.dialogues.records import task_options


@dataclass
class Readiness:
    """Of one split. Rejected scripts are nowhere in it."""

    split: str
    scripts: list[ScriptData] = field(default_factory=list)
    takes: dict[LineId, Take] = field(default_factory=dict)
    left_out: list[tuple[Script, Message]] = field(default_factory=list)

    @property
    def actors(self) -> list[Actor]:
        return sorted({take.actor for take in self.takes.values()}, key=lambda actor: actor.pk)

    @property
    def is_synthetic(self) -> bool:
        return any(actor.synthetic for actor in self.actors)

    @property
    def digest(self) -> str:
        """A take's id changes with its audio, and a take stops counting when its line is edited."""
        return digest_of(sorted([*item, number, take.pk] for (item, number), take in self.takes.items()))


def find_readiness(challenge: Challenge, split: str) -> Readiness:
    protocol, found = challenge.protocol, Readiness(split)
    current = current_takes(challenge).filter(line__script__split=split).prefetch_related("actor")
    takes = {take.line_id: take for take in current}
    uncast = set(cast_lines(challenge).filter(**{"actor_id": None}).values_list("pk", flat=True))
    scripts = challenge.scripts.filter(split=split).exclude(status=Script.Status.REJECTED)
    own_tasks = set()
    for script in scripts.prefetch_related("lines").iterator(500):
        own_tasks.add((script.language, script.task))
        data = data_of(script)
        if reason := next(_obstacles(protocol, script, data, takes, uncast), None):
            found.left_out.append((script, reason))
            continue
        by_number = {line.number: takes[line.pk] for line in script.lines.all()}
        lines = tuple(replace(line, actor=by_number[line.number].actor.code) for line in data.lines)
        found.scripts.append(replace(data, lines=lines))
        found.takes |= {(data.id, number): take for number, take in by_number.items()}
    _take_over_dialogues(protocol, found, own_tasks)
    return found


def _obstacles(
    protocol: Protocol, script: Script, data: ScriptData, takes: dict[int, Take], uncast: set[int]
) -> Iterator[Message]:
    if script.status != Script.Status.APPROVED:
        yield Message("The script is not approved yet.")
    if script.language not in protocol.languages or all(task.key != script.task for task in protocol.tasks):
        yield Message("The protocol no longer has the language or task of %(item)s.", item=script.item)
    check_script(protocol, data, report := Report())
    yield from (problem.message for problem in report.errors)
    if scenario_of(protocol, script.task) is None and scored_position(protocol, data) is None:
        yield Message("It has too few turns that are not neutral.")
    for line in script.lines.all():
        if line.pk in uncast:
            yield Message("Line %(number)s has no actor.", number=line.number)
        elif line.pk not in takes:
            yield Message("Line %(number)s is not recorded, or was edited since.", number=line.number)
        elif takes[line.pk].state == Take.State.PENDING:
            yield Message("The take of line %(number)s waits for review.", number=line.number)
        elif takes[line.pk].state == Take.State.AGAIN:
            yield Message("Line %(number)s waits for a retake.", number=line.number)


def _take_over_dialogues(protocol: Protocol, found: Readiness, own_tasks: set[tuple[str, str]]) -> None:
    """A task that scores an emotional turn, and has no scripts of its own, takes each dialogue that has such a turn."""
    sources = list(found.scripts)
    for task in protocol.tasks:
        if scenario_of(protocol, task.key) or task_options(task).scored_turn == "last":
            continue
        names: set[tuple[str, str]] = set()
        for source in sources:
            script = replace(source, task=task.key)
            if (source.language, task.key) in own_tasks or scored_position(protocol, script) is None:
                continue
            while (script.language, fold(script.item)) in names:
                script = replace(script, item=f"{script.item}_{source.task}")
            names.add((script.language, fold(script.item)))
            found.scripts.append(script)
            found.takes |= {(script.id, line.number): found.takes[source.id, line.number] for line in source.lines}
