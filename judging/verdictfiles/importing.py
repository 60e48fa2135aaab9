"""Storing verdicts that were given elsewhere: all of them, or none."""

from dataclasses import dataclass
from pathlib import Path

from django.db import transaction

from challenge.log import log_action
from challenge.models import Team, User
from challenge.problems import InputError, Message, Problem, Report
from judging.judges import imported_judge, make_official, uses_judge
from judging.llm.planning import list_cases
from judging.models import Appointment, Judge, Verdict
from judging.verdictfiles.formats import FileVerdict
from judging.verdictfiles.matching import Matcher
from judging.verdictfiles.reading import read_verdicts
from judging.verdicts import counting_verdicts, written_reply

DEFAULT_JUDGE = "Imported verdicts"
DEFAULT_AUDIT_JUDGE = "Imported for the audit"


@dataclass(frozen=True)
class ImportedVerdicts:
    added: int
    unchanged: int
    outstanding: int  # the team's responses that still have no verdict that counts
    warnings: list[Problem]

    @property
    def summary(self) -> Message:
        return Message(
            "Verdicts added: %(added)s. Unchanged: %(unchanged)s. Replies still without one: %(outstanding)s.",
            added=self.added,
            unchanged=self.unchanged,
            outstanding=self.outstanding,
        )


def import_verdicts(
    team: Team,
    path: Path,
    *,
    name: str = "",
    language: str = "",
    judge_name: str = "",
    audit_only: bool = False,
    by: User | None = None,
) -> ImportedVerdicts:
    """They enter the score unless `audit_only`. Raises InputError with every problem found."""
    challenge = team.challenge
    if not uses_judge(challenge):
        raise InputError("Nothing in this challenge is scored by a judge.")
    if not team.responses.filter(current=True).exists():
        raise InputError("%(team)s has no submission yet. Import it before its verdicts.", team=team.name)
    report = Report()
    drafts = _draft(read_verdicts(path, challenge.protocol, report, name), Matcher(team, language), report)
    report.raise_errors()

    with transaction.atomic():
        judge = imported_judge(judge_name or (DEFAULT_AUDIT_JUDGE if audit_only else DEFAULT_JUDGE))
        appointment, _ = Appointment.objects.select_for_update().get_or_create(challenge=challenge, judge=judge)
        if not audit_only:
            make_official(challenge, judge, by, alongside=True)
        elif appointment.official_tasks:
            raise InputError("%(judge)s is official here. Give these verdicts another judge's name.", judge=judge.name)
        changed = _not_yet_stored(drafts, judge, team)
        for verdict in changed:
            verdict.judge, verdict.author = judge, by
        Verdict.objects.bulk_create(changed, batch_size=200)
        if changed:
            message = Message("Imported verdicts for %(team)s: %(count)s.", team=team.name, count=len(changed))
            log_action(challenge, by, "verdicts.imported", message)

    counting = counting_verdicts(challenge, team)
    outstanding = sum(case.team == team.name and case.response not in counting for case in list_cases(challenge))
    added = sum(bool(verdict.scores) for verdict in changed)
    return ImportedVerdicts(added, len(drafts) - len(changed), outstanding, report.warnings)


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


def _not_yet_stored(drafts: list[Verdict], judge: Judge, team: Team) -> list[Verdict]:
    rows = judge.verdicts.filter(response__team=team).values_list("response_id", "scores", "reasons")
    stored = {response: (scores, reasons) for response, scores, reasons in rows}
    return [verdict for verdict in drafts if stored.get(verdict.response_id) != (verdict.scores, verdict.reasons)]
