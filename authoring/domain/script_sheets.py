"""Scripts out and in as a table of lines, which is also what `humdial assemble` reads."""

from dataclasses import dataclass, replace

from django.db import transaction

from authoring.assembly.scripts import ABOUT, SPLITS, ScriptData
from authoring.assembly.table import HEADER, read_scripts, rows_of
from authoring.domain.scripts import change_script, data_of, prepare_script, store_scripts
from authoring.models import Line, Script
from challenge.common.names import fold_loosely
from challenge.common.problems import Message, Problem, Report
from challenge.common.tables.writer import Sheet
from challenge.common.text import digest_of
from challenge.domain.changes import Label, describe_changes, with_changes
from challenge.models import Challenge, User
from challenge.models.log import log_action
from challenge.storage.consistency import lock


@dataclass(frozen=True)
class Imported:
    summary: Message
    warnings: list[Problem]
    changes: list[Message]  # one for each script that was overwritten


def script_sheet(challenge: Challenge) -> Sheet:
    """With no scripts yet, it is the header to write them under."""
    protocol = challenge.protocol
    choices = {
        "language": protocol.languages,
        "task": [task.key for task in protocol.tasks],
        "split": SPLITS,
        "status": Script.Status.values,
    }
    scripts = map(data_of, challenge.scripts.prefetch_related("lines").iterator(1000))
    rows = ([*row, _revision(script)] for script in scripts for row in rows_of([script]))
    lists = {HEADER.index(name): values for name, values in choices.items()}
    return Sheet("Lines", [*HEADER, "revision"], rows, lists, wrapped=True)


def import_scripts(challenge: Challenge, data: bytes, file: str, by: User | None) -> Imported:
    """Adds the table's new scripts and updates the others, all or nothing. Scripts that it lacks stay as they are."""
    report = Report()
    scripts = read_scripts(data, file, challenge.protocol, report)
    for script in scripts:
        _check(script, report)
    report.raise_errors()
    if any(line.person for script in scripts for line in script.lines):
        report.warning("Speakers' names are not kept, as scripts are given to actors on the Actors page.", file=file)
    prepared = {script.id: prepare_script(challenge, script) for script in scripts}
    with transaction.atomic():
        lock(challenge)
        stored = {
            (each.language, each.task, each.item): each
            for each in challenge.scripts.prefetch_related("lines").iterator(1000)
        }
        _refuse_respelt([each for each in scripts if each.id not in stored], stored.keys() - prepared.keys(), report)
        new, changes = [rows for item, rows in prepared.items() if item not in stored], []
        for script in scripts:
            with report.catching():
                if script.id in stored and (change := _update(stored[script.id], script, report)):
                    changes.append(change)
        report.raise_errors()
        store_scripts(new)
        summary = Message(
            "Imported %(file)s. New scripts: %(new)s. Changed: %(changed)s. Unchanged: %(same)s.",
            file=file,
            new=len(new),
            changed=len(changes),
            same=len(scripts) - len(new) - len(changes),
        )
        log_action(challenge, by, "script.imported", summary)
    return Imported(summary, report.warnings, changes)


def _refuse_respelt(new: list[ScriptData], absent: set[tuple[str, str, str]], report: Report) -> None:
    """A spreadsheet saves 0001 as 1, which would add a twin of the script and leave the script itself as it was."""
    names = {(language, task, fold_loosely(item)): item for language, task, item in absent}
    for script in new:
        if name := names.get((script.language, script.task, fold_loosely(script.item))):
            report.error(
                "“%(item)s” could be the script “%(name)s”. Spell it exactly so, or give it another name.",
                item=script.item,
                name=name,
                **script.place(),
            )


def _update(script: Script, data: ScriptData, report: Report) -> Message | None:
    """Says what was changed. Rows that nobody edited since their download undo nothing that was done meanwhile."""
    before = data_of(script)
    is_old = data.revision not in ("", _revision(before))
    if is_old and data.revision == _revision(data):
        report.warning(
            "%(item)s was changed after this table was downloaded, and stays as it is. "
            "To go back to the table's version, empty its cells under revision.",
            item=data.item,
            **data.place(),
        )
        return None
    if not change_script(script, data):
        return None
    if is_old:
        report.warning(
            "%(item)s was also changed after this table was downloaded. The table's version has replaced that.",
            item=data.item,
            **data.place(),
        )
    after = replace(data, **{name: getattr(data, name) or getattr(before, name) for name in ABOUT})
    return with_changes(Message("Script %(id)s", id="/".join(data.id)), describe_changes(_cells(before), _cells(after)))


def _cells(script: ScriptData) -> dict[Label, str]:
    cells: dict[Label, str] = {name: getattr(script, name) for name in ABOUT}
    for line in script.lines:
        cells[Message("Line %(number)s: text", number=line.number)] = line.text
        cells[Message("Line %(number)s: emotion", number=line.number)] = line.emotion
    return cells


def _revision(script: ScriptData) -> str:
    """The letter keeps a spreadsheet from taking a digest such as 12e45 for a number."""
    return "r" + digest_of([*script.id, *_cells(script).values()])[:8]


def _check(script: ScriptData, report: Report) -> None:
    if script.status not in ("", *Script.Status.values):
        report.error(
            "The column %(column)s holds “%(value)s”, which is none of: %(known)s.",
            column="status",
            value=script.status[:80],
            known=", ".join(Script.Status.values),
            **script.place(),
        )
    for line in script.lines:
        if len(line.emotion) > (limit := Line.EMOTION_CHARACTERS):
            report.error("An emotion may have at most %(limit)s characters.", limit=limit, **script.place(line))
