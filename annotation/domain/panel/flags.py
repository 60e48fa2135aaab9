"""Dismissing what a rater is flagged for. A flag comes back by itself when there is new evidence for it."""

from collections.abc import Collection

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from annotation.domain.monitoring.raters import report_rater
from annotation.models import Dismissal, Rater, Study
from challenge.common.problems import InputError, Message
from challenge.models import User
from challenge.models.log import log_action
from challenge.storage.consistency import lock


def dismiss_flags(
    study: Study, rater: Rater, reason: str, *, by: User | None, keys: Collection[str] | None = None
) -> Dismissal:
    """Dismisses the flags with these keys, or with no keys all that stand."""
    if not reason.strip():
        raise InputError("Give a reason. It goes into the log.")
    report = report_rater(study, rater)
    chosen = [concern for concern in (report.concerns if report else []) if not keys or concern.key in keys]
    if not chosen:
        raise InputError("%(name)s has no such flag to dismiss.", name=rater.name)
    evidence = {concern.key: concern.evidence for concern in chosen}
    with transaction.atomic():
        lock(rater)
        dismissal, is_new = Dismissal.objects.get_or_create(
            study=study,
            rater=rater,
            evidence=evidence,
            lifted_at=None,
            defaults={"reason": reason.strip(), "author": by},
        )
        if is_new:
            flags = [concern.message for concern in chosen]
            message = Message("Dismissed the flags of %(name)s:\n%(flags)s", name=rater.name, flags=flags)
            log_action(study.challenge, by, "flag.dismissed", message, dismissal.reason, link=_link(dismissal))
    return dismissal


@transaction.atomic
def undo_dismissal(dismissal: Dismissal, *, by: User | None) -> None:
    if not Dismissal.objects.filter(pk=dismissal.pk, lifted_at=None).update(lifted_at=timezone.now(), lifted_by=by):
        raise InputError("This dismissal is undone already.")
    message = Message("Undid a dismissal of the flags of %(name)s.", name=dismissal.rater.name)
    log_action(dismissal.study.challenge, by, "flag.restored", message, link=_link(dismissal))


def _link(dismissal: Dismissal) -> str:
    return f"{reverse('rater', args=[dismissal.study.challenge.slug, dismissal.rater_id])}?study={dismissal.study_id}"
