"""Where a challenge's judging stands: who judges, and what is still without a verdict."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Count, Q, Sum

from challenge.common.problems import Message
from challenge.models import Challenge
from judging.domain.judge_stage import Case, list_cases
from judging.domain.judges import can_be_asked, default_judge, vacant_tasks
from judging.domain.trials import TrialResult, last_trial
from judging.domain.verdicts import CountingVerdict, counting_verdicts
from judging.models import Appointment, Judge, Verdict


@dataclass
class Coverage:
    """Penalised replies go to no judge, and are not counted here."""

    team: str = ""
    scored: int = 0
    failed: int = 0
    waiting: int = 0

    @property
    def total(self) -> int:
        return self.scored + self.failed + self.waiting


@dataclass
class Progress:
    teams: list[Coverage]
    overall: Coverage
    failures: list[tuple[Message, int]] = field(default_factory=list)  # the commonest causes first
    mixed_judges: list[str] = field(default_factory=list)  # whose verdicts count side by side in one task
    outdated: int = 0  # of those waiting: they had a verdict before the rubric, the judge or the transcript changed


@dataclass(frozen=True)
class JudgeStanding:
    judge: Judge
    appointment: Appointment | None
    official_tasks: list[str]
    askable: bool
    scored: int
    tokens: int
    trial: TrialResult | None


def judging_progress(challenge: Challenge) -> Progress:
    cases, counting = list_cases(challenge), counting_verdicts(challenge)
    last = _last_verdicts(challenge)
    teams: dict[str, Coverage] = {}
    overall, causes, outdated = Coverage(), Counter[Message](), 0
    for case in cases:
        team = teams.setdefault(case.team, Coverage(case.team))
        status, problem = last.get(case.response, (None, None))
        if case.response in counting:
            team.scored += 1
        elif problem is not None:
            team.failed += 1
            causes[Message.from_json(problem)] += 1
        elif status != Verdict.Status.SKIPPED:
            team.waiting += 1
            outdated += status == Verdict.Status.SCORED
    for team in teams.values():
        overall.scored += team.scored
        overall.failed += team.failed
        overall.waiting += team.waiting
    return Progress(list(teams.values()), overall, causes.most_common(5), _mixed_judges(cases, counting), outdated)


def list_judges(challenge: Challenge) -> list[JudgeStanding]:
    """The judges that have a part in the challenge, and those that could be given one."""
    default = default_judge()
    appointments = {each.judge_id: each for each in Appointment.objects.filter(challenge=challenge)}
    judges = [judge for judge in Judge.objects.all() if judge.pk in appointments or can_be_asked(judge)]
    usage = Verdict.objects.filter(response__team__challenge=challenge).order_by().values_list("judge_id")
    counts = usage.annotate(
        scored=Count("id", filter=Q(status=Verdict.Status.SCORED)),
        tokens=Sum("prompt_tokens") + Sum("completion_tokens"),
    )
    used = {judge: (scored, tokens) for judge, scored, tokens in counts}
    standings = []
    for judge in judges:
        appointment = appointments.get(judge.pk)
        tasks = list(appointment.official_tasks) if appointment else []
        if judge == default:  # the next run appoints it
            tasks += vacant_tasks(challenge, judge)
        trial = last_trial(judge) if can_be_asked(judge) else None
        standings.append(
            JudgeStanding(judge, appointment, tasks, can_be_asked(judge), *used.get(judge.pk, (0, 0)), trial)
        )
    return sorted(standings, key=lambda standing: not standing.official_tasks)


def _last_verdicts(challenge: Challenge) -> dict[int, tuple[str, Any]]:
    """By response, the status of what its official judge last gave, and the problem if that was a failure."""
    appointments = Appointment.objects.filter(challenge=challenge)
    official = {(each.judge_id, task) for each in appointments for task in each.official_tasks}
    verdicts = Verdict.objects.filter(
        response__team__challenge=challenge, response__current=True, repeat=0, withdrawal=None
    )
    rows = verdicts.values_list("response_id", "judge_id", "response__item__task", "status", "problem")
    return {response: (status, problem) for response, judge, task, status, problem in rows if (judge, task) in official}


def _mixed_judges(cases: list[Case], counting: dict[int, CountingVerdict]) -> list[str]:
    by_task: dict[str, set[str]] = defaultdict(set)
    for case in cases:
        if (verdict := counting.get(case.response)) and verdict.judge:
            by_task[case.task].add(verdict.judge)
    return sorted({judge for judges in by_task.values() if len(judges) > 1 for judge in judges})
