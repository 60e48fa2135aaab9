"""What an actor may see: their own lines, with enough around them to perform each."""

from collections import defaultdict
from dataclasses import dataclass

from authoring.assembly.rules import scenario_of
from authoring.assembly.scripts import BREAK_MARK
from authoring.domain.casting import current_takes, lines_of
from authoring.models import Actor, Line, Take
from challenge.common.problems import Message
from challenge.common.text import digest_of
from challenge.protocol import Protocol, Text


@dataclass(frozen=True)
class LineCard:
    line: Line
    take: Take | None
    scene: Text | None  # what happens in a full-duplex scenario
    direction: Message | None
    turns: list[Line | None]  # the script's lines in order; None stands for another actor's


def line_cards(actor: Actor) -> list[LineCard]:
    protocol, own = actor.challenge.protocol, list(lines_of(actor).select_related("script"))
    takes = {take.line_id: take for take in current_takes(actor.challenge).filter(actor=actor)}
    by_id = {line.pk: line for line in own}
    turns: defaultdict[int, list[Line | None]] = defaultdict(list)
    for script_id, line_id in Line.objects.filter(script__castings__actor=actor).values_list("script", "pk"):
        turns[script_id].append(by_id.get(line_id))
    cards = []
    for line in own:
        scene, script = scene_of(protocol, line), turns[line.script_id]
        direction = _direction(protocol, line, script.index(line)) if scene else None
        cards.append(LineCard(line, takes.get(line.pk), scene, direction, script))
    return cards


def scene_of(protocol: Protocol, line: Line) -> Text | None:
    """A dialogue needs neither a scene nor directions, since its lines have emotions."""
    task = next((task for task in protocol.tasks if task.key == line.script.task), None)
    return (task.description or task.title) if task and scenario_of(protocol, task.key) else None


def _direction(protocol: Protocol, line: Line, position: int) -> Message:
    """The cue is known by its position, since a spreadsheet may number its lines from anywhere."""
    scenario = scenario_of(protocol, line.script.task)
    if BREAK_MARK.search(line.text):
        return Message("At [break], hesitate for about a second, then go on. Do not read the mark aloud.")
    if line.speaker == "other":
        return Message("You are someone else in the room. You speak to the user, not to the assistant.")
    if scenario and position == scenario.event:
        return Message("The assistant is in the middle of its answer when you say this.")
    return Message("You are the user, and speak to a voice assistant.")


def wording_digest(line: Line) -> str:
    """A take is sent with this, so that one of an earlier wording is never stored as the present one."""
    return digest_of([line.text, line.emotion])[:16]
