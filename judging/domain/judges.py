"""Which judges there are, and what part each has in a challenge."""

from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.db import transaction

from challenge.common.problems import InputError, Message
from challenge.models import Challenge, User
from challenge.models.log import log_action
from judging.models import Appointment, Judge, Verdict

MOST_REPEATS = 5


def judged_tasks(challenge: Challenge) -> list[str]:
    return [task.key for task in challenge.protocol.tasks if task.judge]


def uses_judge(challenge: Challenge) -> bool:
    return bool(judged_tasks(challenge))


def default_judge() -> Judge | None:
    """The judge that the environment names. Each model gets a row of its own, so that their verdicts never mix."""
    model = settings.HUMDIAL_JUDGE_MODEL[:180]
    if not (settings.HUMDIAL_JUDGE_URL and model):
        return None
    given = {"takes_audio": settings.HUMDIAL_JUDGE_AUDIO, "concurrency": settings.HUMDIAL_JUDGE_CONCURRENCY}
    judge = Judge.objects.filter(from_environment=True, model=model).first()
    if judge is None:
        name = f"{model} (environment)" if Judge.objects.filter(name=model, from_environment=False).exists() else model
        judge, _ = Judge.objects.get_or_create(name=name, from_environment=True, model=model, defaults=given)
    if any(getattr(judge, field) != value for field, value in given.items()):
        with transaction.atomic():
            Judge.objects.filter(pk=judge.pk).update(**given)
            if judge.takes_audio != given["takes_audio"]:
                log_new_settings(judge)
        judge.refresh_from_db()
    return judge


def log_new_settings(judge: Judge, by: User | None = None, changes: Sequence[Message] = ()) -> None:
    """Logs the change in each challenge that uses the judge, since its verdicts may have stopped counting."""
    message = Message("Changed settings of %(judge)s on which its verdicts depend.", judge=judge.name)
    if changes:
        message = Message(
            "Changed settings of %(judge)s on which its verdicts depend:\n%(changes)s",
            judge=judge.name,
            changes=list(changes),
        )
    for appointment in judge.appointments.select_related("challenge"):
        log_action(appointment.challenge, by, "judge.changed", message)


def can_be_asked(judge: Judge) -> bool:
    if judge.from_environment:
        return bool(settings.HUMDIAL_JUDGE_URL) and judge.model == settings.HUMDIAL_JUDGE_MODEL[:180]
    return judge.kind == Judge.Kind.ENDPOINT


def simulated_judge(name: str, takes_audio: bool = False) -> Judge:
    return _named_judge(name, Judge.Kind.SIMULATED, takes_audio=takes_audio)


def imported_judge(name: str) -> Judge:
    return _named_judge(name, Judge.Kind.IMPORTED)


def _named_judge(name: str, kind: str, **defaults: Any) -> Judge:
    if not 0 < len(name.strip()) <= 200:
        raise InputError("A judge's name must have 1 to 200 characters.")
    judge, _ = Judge.objects.get_or_create(name=name.strip(), defaults={"kind": kind, **defaults})
    if judge.kind != kind:
        raise InputError("A judge of another kind is already named “%(name)s”. Choose another name.", name=name)
    return judge


def make_official(
    challenge: Challenge, judge: Judge, by: User | None = None, tasks: Sequence[str] = (), alongside: bool = False
) -> Appointment:
    """For all judged tasks unless some are named. The verdicts of whoever was official stay, and serve the audit.

    With `alongside` nobody is displaced, and the later verdict counts: that is how imports and a judge share a task.
    """
    known = judged_tasks(challenge)
    if unknown := [task for task in tasks if task not in known]:
        raise InputError("There is no judged task named “%(task)s”.", task=unknown[0])
    tasks = list(tasks) or known
    with transaction.atomic():
        appointment, _ = Appointment.objects.get_or_create(challenge=challenge, judge=judge)
        changed = False
        for each in Appointment.objects.select_for_update(no_key=True).filter(challenge=challenge):
            held = set(each.official_tasks)
            wanted = held | set(tasks) if each == appointment else held if alongside else held - set(tasks)
            if wanted != held:
                each.official_tasks = [task for task in known if task in wanted]
                each.save()
                changed = True
        if changed:
            message = Message("Made %(judge)s official for: %(tasks)s.", judge=judge.name, tasks=", ".join(tasks))
            log_action(challenge, by, "judge.official", message)
    appointment.refresh_from_db()
    return appointment


def add_comparison(challenge: Challenge, judge: Judge, repeats: int = 1, by: User | None = None) -> Appointment:
    """Runs will ask this judge about every reply, `repeats` times. That changes no score."""
    if not 1 <= repeats <= MOST_REPEATS:
        raise InputError("A judge can be asked 1 to %(most)s times about a reply.", most=MOST_REPEATS)
    with transaction.atomic():
        appointment, _ = Appointment.objects.update_or_create(
            challenge=challenge, judge=judge, defaults={"compared": True, "repeats": repeats}
        )
        message = Message("Added %(judge)s to the audit. Verdicts on each reply: %(n)s.", judge=judge.name, n=repeats)
        log_action(challenge, by, "judge.compared", message)
    return appointment


def end_comparison(challenge: Challenge, judge: Judge, by: User | None = None) -> None:
    """Runs stop asking for verdicts that only the audit uses. Those already given stay."""
    with transaction.atomic():
        if Appointment.objects.filter(challenge=challenge, judge=judge, compared=True).update(
            compared=False, repeats=1
        ):
            message = Message("Stopped asking %(judge)s for the audit.", judge=judge.name)
            log_action(challenge, by, "judge.uncompared", message)


def vacant_tasks(challenge: Challenge, default: Judge) -> list[str]:
    """The tasks that the next run gives to the environment's judge."""
    appointments = list(Appointment.objects.filter(challenge=challenge).select_related("judge"))
    # It fills the gaps that imports leave, unless an organizer has set it aside for them.
    newcomer = all(appointment.judge != default for appointment in appointments)
    taken = {
        task
        for appointment in appointments
        if not (newcomer and appointment.judge.kind == Judge.Kind.IMPORTED) and not _is_abandoned(appointment)
        for task in appointment.official_tasks
    }
    return [task for task in judged_tasks(challenge) if task not in taken]


def appoint_default_judge(challenge: Challenge) -> None:
    default = default_judge()
    if default is None:
        return
    with transaction.atomic():
        if tasks := vacant_tasks(challenge, default):
            make_official(challenge, default, tasks=tasks, alongside=True)
        for appointment in Appointment.objects.filter(challenge=challenge).select_related("judge"):
            if _is_abandoned(appointment):
                appointment.delete()


def _is_abandoned(appointment: Appointment) -> bool:
    """Whether the environment no longer names this judge and it never scored, as when its model was misspelt."""
    judge = appointment.judge
    scored = judge.verdicts.filter(response__team__challenge=appointment.challenge_id, status=Verdict.Status.SCORED)
    return judge.from_environment and not can_be_asked(judge) and not scored.exists()
