"""Storing verdicts that were given elsewhere: all of them, or none."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.db import transaction
from django.urls import reverse

from challenge.common.problems import InputError, Message, Problem, Report
from challenge.domain.versions import FileScore, Versions
from challenge.models import Team, User
from challenge.models.log import log_action
from challenge.storage.consistency import lock
from judging.domain.judge_stage import list_cases
from judging.domain.judges import imported_judge, make_official, uses_judge
from judging.domain.verdict_files.formats import FileVerdict
from judging.domain.verdict_files.matcher import Matcher
from judging.domain.verdict_files.reader import read_verdicts
from judging.domain.verdicts import counting_verdicts, written_reply
from judging.models import Appointment, Judge, Verdict

DEFAULT_JUDGE = "Imported verdicts"
DEFAULT_AUDIT_JUDGE = "Imported for the audit"

Stored = dict[int, tuple[dict[str, Any], dict[str, str]]]  # by response: the scores and reasons that it has last got


@dataclass(frozen=True)
class ImportedVerdicts:
    added: int
    unchanged: int
    outstanding: int  # the team's responses that still have no verdict that counts
    warnings: list[Problem]
    held_back: int = 0  # verdicts that may be about another version of their reply

    @property
    def summary(self) -> Message:
        summary = Message(
            "Verdicts added: %(added)s. Unchanged: %(unchanged)s. Replies still without one: %(outstanding)s.",
            added=self.added,
            unchanged=self.unchanged,
            outstanding=self.outstanding,
        )
        if self.held_back:
            return Message("%(summary)s Held back: %(count)s.", summary=summary, count=self.held_back)
        return summary


def import_verdicts(
    team: Team,
    path: Path,
    *,
    name: str = "",
    language: str = "",
    judge_name: str = "",
    audit_only: bool = False,
    by: User | None = None,
    version: str = "",
) -> ImportedVerdicts:
    """They enter the score unless `audit_only`. Raises InputError with every problem found.

    `version` says which of the team's packages was judged: its number, or "current".
    """
    challenge = team.challenge
    if not uses_judge(challenge):
        raise InputError("Nothing in this challenge is scored by a judge.")
    if not team.responses.filter(current=True).exists():
        raise InputError("%(team)s has no submission yet. Import it before its verdicts.", team=team.name)
    report, versions = Report(), Versions([team], [version])
    matcher = Matcher(team, language, versions.responses(team))
    drafts = _draft(read_verdicts(path, challenge.protocol, report, name), matcher, report)
    report.raise_errors()

    with transaction.atomic():
        lock(team)
        judge = imported_judge(judge_name or (DEFAULT_AUDIT_JUDGE if audit_only else DEFAULT_JUDGE))
        appointment, _ = Appointment.objects.select_for_update(no_key=True).get_or_create(
            challenge=challenge, judge=judge
        )
        if not audit_only:
            make_official(challenge, judge, by, alongside=True)
        elif appointment.official_tasks:
            raise InputError("%(judge)s is official here. Give these verdicts another judge's name.", judge=judge.name)
        stored = _stored_verdicts(judge, team)
        new = [each for each in drafts if stored.get(each.response_id) != (each.scores, each.reasons)]
        held = _hold_back(new, stored, versions, report)
        changed = [verdict for verdict in new if verdict.response_id not in held]
        if changed:
            _store(changed, judge, team, by)
    if replaced := sum(not verdict.response.current for verdict in changed):
        report.warning(
            "Verdicts on replies that another version has replaced: %(count)s. They are on record, and enter no score.",
            count=replaced,
        )

    counting = counting_verdicts(challenge, team)
    cases = list_cases(challenge, team.responses.filter(current=True))
    outstanding = sum(case.response not in counting for case in cases)
    added = sum(bool(verdict.scores) for verdict in changed)
    return ImportedVerdicts(added, len(drafts) - len(new), outstanding, report.warnings, len(held))


def _draft(verdicts: list[FileVerdict], matcher: Matcher, report: Report) -> list[Verdict]:
    drafts: dict[int, Verdict] = {}
    for given in verdicts:
        file, line, item = given.file, given.line, given.item_key[:200]
        try:
            found, scores = matcher.match(given)
        except InputError as error:
            report.error(error.message.template, file=file, line=line, **error.message.params)
            continue
        if found.response is None:
            report.warning(
                "%(item)s is left out for every team, so its verdict is too.", file=file, line=line, item=item
            )
            continue
        earlier = drafts.get(found.response.pk)
        if earlier and earlier.scores:
            if scores and scores != earlier.scores:
                report.error("%(item)s already has a verdict with other scores.", file=file, line=line, item=item)
            continue
        faults = found.response.faults
        if any(matcher.protocol.dimension(key).is_penalised(faults) for key in scores):
            report.warning(
                "The reply to %(item)s is penalised, which overrides its verdict.", file=file, line=line, item=item
            )
        problem = None if scores else Message("The imported file has no verdict: %(error)s", error=given.error or "–")
        if problem:
            report.warning(
                "Judging failed for %(item)s: %(error)s", file=file, line=line, item=item, error=given.error or "–"
            )
        drafts[found.response.pk] = Verdict(
            response=found.response,
            source=Verdict.Source.IMPORT,
            status=Verdict.Status.SCORED if scores else Verdict.Status.UNSCORED,
            scores=scores,
            reasons={key: reason for key, reason in given.reasons.items() if key in scores},
            comment=given.comment,
            problem=problem.to_json() if problem else None,
            model=given.model,
            settings={"file": file, "line": line},
            raw_reply=given.raw,
            **written_reply(found.response),
        )
    return list(drafts.values())


def _stored_verdicts(judge: Judge, team: Team) -> Stored:
    rows = judge.verdicts.filter(response__team=team, withdrawal=None).values_list("response_id", "scores", "reasons")
    return {response: (scores, reasons) for response, scores, reasons in rows}


def _hold_back(drafts: list[Verdict], stored: Stored, versions: Versions, report: Report) -> set[int]:
    """The responses whose verdicts may be about another version of the reply."""

    def read_stored(responses: Collection[int]) -> dict[tuple[int, Hashable], object]:
        return {(response, "judge"): stored[response][0] for response in responses if response in stored}

    scores = [FileScore(v.response_id, "judge", v.scores, v.settings["file"], v.settings["line"]) for v in drafts]
    return {score.response_id for score in versions.hold_back(scores, read_stored, report)}


def _store(verdicts: list[Verdict], judge: Judge, team: Team, by: User | None) -> None:
    """Stores the verdicts under the number of the log entry, so that the import can be withdrawn as a whole."""
    message = Message("Imported verdicts for %(team)s: %(count)s.", team=team.name, count=len(verdicts))
    link = f"{reverse('verdicts', args=[team.challenge.slug])}?team={team.pk}&judge={judge.pk}"
    entry = log_action(team.challenge, by, "verdicts.imported", message, link=link)
    for verdict in verdicts:
        verdict.judge, verdict.author, verdict.settings["import"] = judge, by, entry.pk
    Verdict.objects.bulk_create(verdicts, batch_size=200)
