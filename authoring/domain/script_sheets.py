"""Scripts out and in as a table of lines, which is also what `humdial assemble` reads."""

from dataclasses import dataclass, replace

from django.db import transaction

from authoring.assembly.scripts import SPLITS, ScriptData
from authoring.assembly.table import HEADER, read_scripts, rows_of
from authoring.domain.scripts import change_script, data_of, prepare_script, store_scripts
from authoring.models import Line, Script
from challenge.common.problems import Message, Problem, Report
from challenge.common.tables.headers import Vocabulary
from challenge.common.tables.writer import Sheet
from challenge.models import Challenge, User
from challenge.models.log import log_action
from challenge.storage.consistency import lock

_STATUSES = Vocabulary(
    {
        "draft": ["to review", "待审核", "草稿"],
        "approved": ["approve", "已通过", "通过"],
        "rejected": ["reject", "已拒绝", "拒绝"],
    }
)


@dataclass(frozen=True)
class Imported:
    summary: Message
    warnings: list[Problem]


def script_sheet(challenge: Challenge) -> Sheet:
    """With no scripts yet, it is the header to write them under."""
    protocol = challenge.protocol
    choices = {
        "language": protocol.languages,
        "task": [task.key for task in protocol.tasks],
        "split": SPLITS,
        "status": Script.Status.values,
    }
    rows = rows_of(map(data_of, challenge.scripts.prefetch_related("lines").iterator(1000)))
    return Sheet("Lines", HEADER, rows, {HEADER.index(name): values for name, values in choices.items()}, wrapped=True)


def import_scripts(challenge: Challenge, data: bytes, file: str, by: User | None) -> Imported:
    """Adds the table's new scripts and updates the others, all or nothing. Scripts that it lacks stay as they are."""
    report = Report()
    scripts = [_checked(script, report) for script in read_scripts(data, file, challenge.protocol, report)]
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
        new, changed = [rows for item, rows in prepared.items() if item not in stored], 0
        for script in scripts:
            with report.catching():
                changed += script.id in stored and change_script(stored[script.id], script)
        report.raise_errors()
        store_scripts(new)
        summary = Message(
            "Imported %(file)s. New scripts: %(new)s. Changed: %(changed)s. Unchanged: %(same)s.",
            file=file,
            new=len(new),
            changed=changed,
            same=len(scripts) - len(new) - changed,
        )
        log_action(challenge, by, "script.imported", summary)
    return Imported(summary, report.warnings)


def _checked(script: ScriptData, report: Report) -> ScriptData:
    status = _STATUSES.find(script.status) if script.status else ""
    if status is None:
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
    return replace(script, status=status or "")
