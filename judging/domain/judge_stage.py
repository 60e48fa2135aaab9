"""The judge's stage of a run: which verdicts are outstanding, and a job for each."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet, Sum

from challenge.common.problems import Message
from challenge.domain.dev_phases import UPLOAD_OPTION, responses_to_score
from challenge.jobs.queue import JobSpec
from challenge.jobs.runs import SkipStage, Stage
from challenge.models import Challenge, Response, Run
from challenge.protocol import Protocol
from judging.domain.judges import appoint_default_judge, can_be_asked, judged_tasks, uses_judge
from judging.domain.supplied_prompts import prompt_warnings
from judging.domain.trials import trial_warnings
from judging.domain.verdicts import counting_verdicts, rubrics_in_force, settled_verdicts
from judging.models import Appointment, PairVerdict, Verdict

NO_JUDGE = Message(
    "No judge is set up, so judged scores stay open. Set HUMDIAL_JUDGE_URL, HUMDIAL_JUDGE_MODEL and HUMDIAL_JUDGE_KEY, "
    "choose a judge on the Judge page, or import verdicts."
)


@dataclass(frozen=True, slots=True)
class Case:
    """A current response on which some judged dimension is not already settled by a penalty."""

    response: int
    team: str
    task: str
    language: str
    faults: tuple[str, ...]


def list_cases(challenge: Challenge, among: QuerySet[Response] | None = None) -> list[Case]:
    """`among` stands in for the current responses."""
    protocol = challenge.protocol
    dimensions = {task: protocol.dimensions_of(task, "judge") for task in judged_tasks(challenge)}
    among = Response.objects.filter(team__challenge=challenge, current=True) if among is None else among
    responses = among.filter(item__task__in=list(dimensions))
    # Item by item, so that a run which is stopped early has covered all teams alike.
    rows = responses.order_by("item_id", "team_id").values_list(
        "id", "team__name", "item__task", "item__language", "faults"
    )
    return [
        Case(response, team, task, language, tuple(faults))
        for response, team, task, language, faults in rows
        if not faults or not all(dimension.is_penalised(faults) for dimension in dimensions[task])
    ]


def plan_verdicts(run: Run) -> list[JobSpec]:
    challenge = run.challenge
    appoint_default_judge(challenge)
    responses = responses_to_score(challenge, run)
    cases = list_cases(challenge, responses)
    counting = counting_verdicts(challenge, responses=responses)
    given = counting_verdicts(challenge, responses=responses, overrulings=False)  # An overruling may yet be withdrawn.
    imported = {response for response, verdict in given.items() if verdict.source == Verdict.Source.IMPORT}
    appointments = Appointment.objects.filter(challenge=challenge).select_related("judge")
    askable = [appointment for appointment in appointments if can_be_asked(appointment.judge)]

    covered = {task for appointment in askable for task in appointment.official_tasks}
    notes = _audio_notes(challenge.protocol, askable)
    if any(case.task not in covered and case.response not in counting for case in cases):
        if not askable:
            raise SkipStage(NO_JUDGE)
        notes.append(Message("Some tasks have no official judge that can be asked. Choose one on the Judge page."))
    run.notes += [note.to_json() for note in notes]
    return [spec for appointment in askable for spec in _jobs_for(run, appointment, cases, imported)]


def _jobs_for(run: Run, appointment: Appointment, cases: list[Case], imported: set[int]) -> Iterator[JobSpec]:
    challenge = run.challenge
    for_audit = UPLOAD_OPTION not in run.options  # A team's upload pays for no second judge and no repeat.
    judge, rubric_in_force = appointment.judge, rubrics_in_force(challenge.protocol)
    settled = settled_verdicts(challenge).filter(judge=judge, response__in=responses_to_score(challenge, run))
    rows = settled.values_list("response_id", "repeat", "rubric")
    last_rubric = {(response, repeat): rubric for response, repeat, rubric in rows}
    for case in cases:
        official = case.task in appointment.official_tasks
        # An official judge leaves imported verdicts standing.
        if (official and case.response in imported) or not (official or (appointment.compared and for_audit)):
            continue
        rubric = rubric_in_force(judge, case.task, case.language, case.faults)
        if rubric is None:
            continue
        for repeat in range(appointment.repeats if for_audit else 1):
            if last_rubric.get((case.response, repeat)) != rubric:
                yield JobSpec(
                    kind="judge.verdict",
                    key=f"{judge.pk}/{case.response}/{repeat}",
                    payload={"judge": judge.pk, "response": case.response, "repeat": repeat, "label": judge.name},
                    queue="judge",
                    pool=judge.pool,
                    pool_limit=judge.concurrency,
                    max_attempts=judge.tries,
                )


def _audio_notes(protocol: Protocol, appointments: list[Appointment]) -> list[Message]:
    notes = []
    for appointment in (each for each in appointments if not each.judge.takes_audio):
        for task in (each for each in protocol.tasks if each.key in appointment.official_tasks):
            about = {"task": task.key, "judge": appointment.judge.name}
            if task.judge and task.judge.audio == "required":
                notes.append(Message("Task %(task)s needs a judge that takes audio, and %(judge)s does not.", **about))
            elif task.judge and task.judge.audio == "optional" and task.judge.prompt:
                note = Message(
                    "The supplied prompt of %(task)s is sent without audio, which %(judge)s does not take.", **about
                )
                notes.append(note)
    return notes


def list_warnings(challenge: Challenge) -> list[Message]:
    return [*trial_warnings(challenge), *prompt_warnings(challenge.protocol)]


def summarise_tokens(run: Run, model: type[Verdict | PairVerdict] = Verdict) -> Message | None:
    used = model.objects.filter(job__run=run).aggregate(
        all=Count("id"),
        sent=Sum("prompt_tokens"),
        received=Sum("completion_tokens"),
        reused=Count("id", filter=Q(cached=True)),
    )
    if not used["all"]:
        return None
    return Message(
        "Tokens used: %(sent)s sent, %(received)s received. Verdicts from the cache: %(reused)s.",
        sent=f"{used['sent']:,}",
        received=f"{used['received']:,}",
        reused=f"{used['reused']:,}",
    )


stage = Stage(
    Message("Ask the judge"),
    order=50,
    plan=plan_verdicts,
    applies=uses_judge,
    summary=summarise_tokens,
    warnings=list_warnings,
)
