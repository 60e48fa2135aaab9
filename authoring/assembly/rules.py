"""What a valid script of each task and scenario is."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from authoring.assembly.scripts import BREAK_MARK, LineData, Role, ScriptData, role_named
from challenge.common import limits
from challenge.common.names import fold
from challenge.common.problems import InputError, Message, Report
from challenge.protocol import Protocol
from challenge.readers.dialogues.records import task_options
from challenge.readers.duplex.options import DuplexOptions
from challenge.readers.turns import scored_turn

DIALOGUES, DUPLEX = "dialogues", "duplex"  # the readers whose layouts can be assembled
_THIRD_PARTY = "third_party"  # the `group` of the scenarios whose event is another person's speech


@dataclass(frozen=True)
class Scenario:
    """The lines of a full-duplex scenario, by position from 0."""

    roles: tuple[Role, ...]
    event: int | None  # None in a pause, which is one line with [break], or two lines
    has_clean: bool
    clean_from: int = 0  # the clean twin leaves out the lines before this one


def can_assemble(protocol: Protocol) -> bool:
    return protocol.reader in (DIALOGUES, DUPLEX)


def require_assemblable(protocol: Protocol) -> None:
    if not can_assemble(protocol):
        raise InputError(
            "Only test sets in HumDial's two layouts can be assembled, and %(name)s has another.", name=protocol.name
        )


def scenario_of(protocol: Protocol, task: str) -> Scenario | None:
    """None for a dialogue, which is any number of the user's turns."""
    if protocol.reader != DUPLEX:
        return None
    shape, options = DuplexOptions.of(protocol.reading, "reading").shape(task), protocol.task(task).options
    other = shape.event_segment if options.get("group") == _THIRD_PARTY else None
    roles: tuple[Role, ...] = tuple("other" if position == other else "user" for position in range(shape.segments))
    return Scenario(roles, shape.event_segment, shape.has_clean, options.get("cut_to_segment") or 0)


def roles_of(protocol: Protocol, script: ScriptData) -> list[Role]:
    """Who speaks each line. It follows from the position, as annotations name no speakers."""
    scenario = scenario_of(protocol, script.task)
    roles = scenario.roles if scenario else ()
    return [roles[position] if position < len(roles) else "user" for position in range(len(script.lines))]


def scored_position(protocol: Protocol, script: ScriptData) -> int | None:
    """The turn of a dialogue that the protocol scores, from 0. None if it has no such turn."""
    rule = task_options(protocol.task(script.task)).scored_turn
    return scored_turn([line.emotion for line in script.lines], rule)


def check_script(protocol: Protocol, script: ScriptData, report: Report) -> None:
    """An error is what cannot be assembled or imported. A warning is what is probably a mistake."""
    if not script.lines:
        report.error("Item %(item)s has no line that is performed.", item=script.item, **script.place())
        return
    scenario = scenario_of(protocol, script.task)
    for line in script.lines:
        _check_line(script, line, report, needs_emotion=scenario is None)
    if scenario is None:
        if scored_position(protocol, script) is None:
            report.warning(
                "Dialogue %(id)s is left out for every team. %(reason)s",
                id=script.item,
                reason=Message("It has too few turns that are not neutral."),
                **script.place(),
            )
    elif not _has_right_length(script, scenario, report):
        return
    _check_speakers(script, roles_of(protocol, script), report)


def check_splits(scripts: Iterable[ScriptData], report: Report) -> None:
    """A system that was tuned on a voice in dev must not meet it again in test."""
    first: dict[str, dict[str, tuple[ScriptData, LineData]]] = defaultdict(dict)
    for script in scripts:
        for line in script.lines:
            if line.person and script.status != "rejected":
                first[fold(line.person)].setdefault(script.split or "test", (script, line))
    for splits in first.values():
        if len(splits) > 1:
            script, line = splits["test"]
            report.error(
                "%(speaker)s speaks in both dev (item %(dev)s) and test (item %(test)s). Keep their speakers apart.",
                speaker=line.person,
                dev=splits["dev"][0].item,
                test=script.item,
                **script.place(line),
            )


def _check_line(script: ScriptData, line: LineData, report: Report, *, needs_emotion: bool) -> None:
    about = {"item": script.item, "number": line.number, **script.place(line)}
    if not BREAK_MARK.sub("", line.text).strip():
        report.error("Line %(number)s of %(item)s has no text.", **about)
    elif len(line.text) > (limit := limits.REPLY_CHARACTERS // 4):
        report.error("Line %(number)s of %(item)s has more than %(limit)s characters.", limit=limit, **about)
    if needs_emotion and not line.emotion.strip():
        report.error("Line %(number)s of %(item)s has no emotion. Write neutral if it has none.", **about)


def _has_right_length(script: ScriptData, scenario: Scenario, report: Report) -> bool:
    count = len(script.lines)
    if scenario.event is None:
        is_marked = len([part for part in BREAK_MARK.split(script.lines[0].text) if part.strip()]) > 1
        if count == 2 or (count == 1 and is_marked):
            return True
        report.error(
            "Item %(item)s is a pause. Write it as one line with [break] where the speaker hesitates, or as two lines.",
            item=script.item,
            **script.place(),
        )
    elif count == len(scenario.roles):
        return True
    else:
        report.error(
            "An item of %(task)s has %(expected)s lines (%(roles)s), but %(item)s has %(found)s.",
            task=script.task,
            expected=len(scenario.roles),
            roles=", ".join(scenario.roles),
            item=script.item,
            found=count,
            **script.place(),
        )
    return False


def _check_speakers(script: ScriptData, roles: list[Role], report: Report) -> None:
    voices: dict[Role, set[str]] = {"user": set(), "other": set()}
    for line, role in zip(script.lines, roles, strict=True):
        if role_named(line.speaker) not in (None, role):
            report.error(
                "In %(task)s, line %(number)s of %(item)s is spoken by “%(role)s”, but its speaker is “%(speaker)s”.",
                task=script.task,
                number=line.number,
                item=script.item,
                role=role,
                speaker=line.speaker,
                **script.place(line),
            )
        elif line.person:
            voices[role].add(fold(line.person))
    if len(voices["user"]) > 1:
        report.warning("The user's lines in %(item)s have different speakers.", item=script.item, **script.place())
    if voices["user"] & voices["other"]:
        report.warning(
            "The user and the other person in %(item)s have the same speaker, so no system can tell them apart.",
            item=script.item,
            **script.place(),
        )
