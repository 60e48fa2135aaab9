"""Takes from a studio: it gets a table of the lines, and sends back a ZIP of files named <item>_<line>."""

import secrets
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from authoring.assembly.recordings import Recording, find_recordings
from authoring.assembly.scripts import ScriptData
from authoring.assembly.table import HEADER, rows_of
from authoring.domain.actors import record_consent
from authoring.domain.casting import cast_lines
from authoring.domain.scripts import data_of
from authoring.domain.take_checks import check_audio
from authoring.domain.takes import store_take
from authoring.models import Actor, Line, Script, Take
from challenge.common.problems import InputError, Message, Report
from challenge.common.tables.writer import Sheet
from challenge.domain.imports.sources import Source, discard_source, open_source
from challenge.jobs.queue import JobSpec, enqueue
from challenge.models import Challenge, Job, User
from challenge.models.log import log_action

KIND = "takes.import"


def studio_sheet(challenge: Challenge) -> Sheet:
    """The approved lines, each with its actor and the name that its file should have. `humdial assemble` reads it."""
    names = dict(challenge.actors.values_list("pk", "name"))
    cast = cast_lines(challenge).values_list("script", "number", "actor_id")  # type: ignore[misc]
    actors = {(script, number): names.get(actor, "") for script, number, actor in cast}
    rows = [
        [*row, actors.get((pk, line.number), ""), f"{script.language}/{script.task}/{script.item}_{line.number}.wav"]
        for pk, script in _approved(challenge).items()
        for line, row in zip(script.lines, rows_of([script]), strict=True)
    ]
    return Sheet("lines", [*HEADER, "actor", "file"], rows)


def queue_studio_files(challenge: Challenge, source: Source, consent: str = "", *, by: User | None) -> Job:
    """`consent` is what the studio's actors agreed to. The job's result is {"takes", "problems"}."""
    payload = {**source.to_payload(), "consent": consent.strip(), "by": by.pk if by else None}
    spec = JobSpec(KIND, secrets.token_hex(8), payload, pool=f"takes-{challenge.pk}", pool_limit=1, max_attempts=3)
    return enqueue(spec, challenge)


def import_studio_files(job: Job) -> dict[str, Any]:
    """A delivery may hold any of the lines. Every file is checked before the first is stored."""
    challenge, consent = Challenge.objects.get(jobs=job), job.payload["consent"]
    scripts, actors = _approved(challenge), challenge.actors.in_bulk()
    with open_source(job) as intake:
        report = intake.report
        every = list(scripts.values())
        found = find_recordings(intake.package, challenge.protocol, every, report, optional=lambda script: True)
        sent = [
            (line, actors.get(line.actor_id), found[place])  # type: ignore[attr-defined]
            for line in cast_lines(challenge)
            if line.script_id in scripts and (place := (scripts[line.script_id].id, line.number)) in found
        ]
        for _line, actor, recording in intake.track(sent):
            with report.catching():
                _check(actor, recording, consent)
        if not sent and not report.errors:
            report.error("No file here is named <item>_<line> after an approved line.", file=intake.package.name)
        if report.errors:
            raise InputError.of([*report.errors, *report.warnings])
        _store(intake.track(sent), consent, report)
    count, by = len(sent) - len(report.errors), User.objects.filter(pk=job.payload["by"]).first()
    log_action(challenge, by, "takes.imported", Message("Imported a studio's takes: %(count)s.", count=count))
    discard_source(job)
    return {"takes": count, "problems": report.to_json()}


def _approved(challenge: Challenge) -> dict[int, ScriptData]:
    scripts = challenge.scripts.filter(status=Script.Status.APPROVED).prefetch_related("lines")
    return {script.pk: replace(data_of(script), file=script.item) for script in scripts.iterator(500)}


def _check(actor: Actor | None, recording: Recording, consent: str) -> None:
    if actor is None or actor.synthetic:
        raise InputError("No person has this line's part. Give it to the studio's actor first.", file=recording.name)
    if not actor.consented_at and not consent:
        raise InputError("The consent of %(name)s is not on record.", file=recording.name, name=actor.name)
    check_audio(recording.read(), {}, file=recording.name, trimmed=True)


def _store(sent: Iterable[tuple[Line, Any, Recording]], consent: str, report: Report) -> None:
    """A file fails here only if its script or actor was changed meanwhile."""
    for line, actor, recording in sent:
        if not actor.consented_at:
            record_consent(actor, consent)
        earlier = line.takes.first()
        with report.catching():
            take = store_take(line, recording.read(), source=Take.Source.STUDIO, file=recording.name, actor=actor)
            if earlier and earlier != take:
                _warn_of_replacement(earlier, take, recording.name, report)


def _warn_of_replacement(earlier: Take, take: Take, file: str, report: Report) -> None:
    """A studio often sends all its files again, and a file does not say which wording it was recorded from."""
    if earlier.sha256 == take.sha256:
        report.warning("The line has been edited, but this is the same recording as before. Listen to it.", file=file)
    elif earlier.state == Take.State.ACCEPTED and (earlier.text, earlier.emotion) == (take.text, take.emotion):
        report.warning("This replaces a take that was accepted, so the line waits for review again.", file=file)
