"""Storing, editing and reviewing scripts."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby

from django.db import transaction

from authoring.assembly.rules import check_script, roles_of
from authoring.assembly.scripts import ABOUT, LineData, ScriptData
from authoring.drafting.checks import find_faults
from authoring.drafting.duplicates import find_duplicates
from authoring.models import Line, Script
from challenge.common.problems import InputError, Message, Report
from challenge.models import Challenge, User
from challenge.models.log import log_action
from challenge.protocol import Protocol
from challenge.storage.consistency import lock

BATCH = 500


def data_of(script: Script) -> ScriptData:
    lines = tuple(LineData(line.number, line.speaker, line.text, line.emotion) for line in script.lines.all())
    about = {name: getattr(script, name) for name in ABOUT}
    return ScriptData(script.item, script.language, script.task, lines, **about)


def faults_of(protocol: Protocol, data: ScriptData, premise: str) -> Report:
    unplaced = replace(data, file="", lines=tuple(replace(line, row=None) for line in data.lines))
    return find_faults(protocol, unplaced, premise)


def add_scripts(challenge: Challenge, new: Iterable[ScriptData], premise: str = "") -> list[Script]:
    return store_scripts([prepare_script(challenge, data, premise) for data in new])


def prepare_script(challenge: Challenge, data: ScriptData, premise: str = "") -> tuple[Script, list[Line]]:
    """Checked rows that are not stored yet, so that many can be checked before any lock is taken."""
    script = Script(
        challenge=challenge,
        **{name: getattr(data, name) for name in ("item", "language", "task", "topic", "drafted_by")},
        **{name: getattr(data, name) for name in ("split", "status") if getattr(data, name)},
        premise=premise,
        faults=faults_of(challenge.protocol, data, premise).to_json(),
    )
    return script, _lines(challenge.protocol, script, data)


def store_scripts(prepared: Sequence[tuple[Script, list[Line]]]) -> list[Script]:
    with transaction.atomic():
        scripts = Script.objects.bulk_create([script for script, _ in prepared], BATCH)
        Line.objects.bulk_create([line for _, lines in prepared for line in lines], BATCH)
    return scripts


def change_script(script: Script, data: ScriptData) -> bool:
    """Whether anything changed. A line keeps its row, so its take stays and can tell that it has other words."""
    protocol = script.challenge.protocol
    _require_task(protocol, script)
    about = {name: getattr(data, name) or getattr(script, name) for name in ABOUT}
    if about["split"] != script.split and is_recorded(script):
        raise InputError(
            "%(item)s has takes, so it must stay in its speakers' split.", item=script.item, **data.place()
        )
    stored = {line.number: line for line in script.lines.all()}
    changed = [line for line in _lines(protocol, script, data) if _said(line) != _said(stored.get(line.number))]
    dropped = stored.keys() - {line.number for line in data.lines}
    if not (changed or dropped or any(getattr(script, name) != value for name, value in about.items())):
        return False
    faults = faults_of(protocol, data, script.premise)
    faults.raise_errors()
    with transaction.atomic():
        if about["split"] != script.split:
            script.castings.all().delete()  # Its actors belong to the other split.
        if dropped:
            script.lines.filter(number__in=dropped).delete()
        for line in changed:
            line.pk = stored[line.number].pk if line.number in stored else None
            line.save()
        Script.objects.filter(pk=script.pk).update(**about, faults=faults.to_json())
    return True


def edit_script(script: Script, data: ScriptData, by: User | None) -> None:
    with transaction.atomic():
        if change_script(script, data) and script.status == Script.Status.APPROVED:
            message = Message("Edited the approved script %(item)s.", item=script.item)
            log_action(script.challenge, by, "script.edited", message)


def is_recorded(script: Script) -> bool:
    return script.lines.filter(takes__isnull=False).exists()


def review_scripts(challenge: Challenge, ids: Iterable[int], status: str, by: User | None) -> int:
    """Gives all of them the status, or none if one cannot be approved. Returns how many changed."""
    with transaction.atomic():
        lock(challenge)
        others = set(challenge.scripts.exclude(status=status).values_list("pk", flat=True))
        chosen, report = sorted(others.intersection(ids)), Report()
        for start in range(0, len(chosen), BATCH):
            batch = Script.objects.filter(pk__in=chosen[start : start + BATCH])
            if status == Script.Status.APPROVED:
                for script in batch.prefetch_related("lines"):
                    _require_task(challenge.protocol, script)
                    check_script(challenge.protocol, data_of(script), report)
            batch.update(status=status)
        report.raise_errors()
        if chosen:
            message = {
                "approved": Message("Scripts approved: %(count)s.", count=len(chosen)),
                "rejected": Message("Scripts rejected: %(count)s.", count=len(chosen)),
                "draft": Message("Scripts put back for review: %(count)s.", count=len(chosen)),
            }
            log_action(challenge, by, "script.reviewed", message[status])
    return len(chosen)


def near_duplicates(challenge: Challenge) -> dict[int, int]:
    """Maps a script's id to that of an earlier one that it resembles, in any task or split. Rejected ones are out."""
    lines = Line.objects.filter(script__challenge=challenge).exclude(script__status=Script.Status.REJECTED)
    found: dict[int, int] = {}
    for language in challenge.protocol.languages:
        rows = lines.filter(script__language=language).values_list("script_id", "text")
        texts = {pk: " ".join(text for _, text in own) for pk, own in groupby(rows, key=lambda row: row[0])}
        ids = list(texts)
        found |= {ids[copy]: ids[first] for copy, first in _duplicates(tuple(texts.values())).items()}
    return found


# The texts are the key, so the answer is never stale.
_duplicates = lru_cache(maxsize=4)(find_duplicates)


def _require_task(protocol: Protocol, script: Script) -> None:
    if script.language not in protocol.languages or script.task not in (task.key for task in protocol.tasks):
        raise InputError("The protocol no longer has the language or task of %(item)s.", item=script.item)


def _lines(protocol: Protocol, script: Script, data: ScriptData) -> list[Line]:
    return [
        Line(script=script, number=line.number, speaker=role, text=line.text, emotion=line.emotion)
        for line, role in zip(data.lines, roles_of(protocol, data), strict=True)
    ]


def _said(line: Line | None) -> tuple[str, str, str] | None:
    return (line.speaker, line.text, line.emotion) if line else None
