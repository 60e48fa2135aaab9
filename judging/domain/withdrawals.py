"""Undoing an overruling, or an import of verdicts."""

from django.db import transaction
from django.db.models import QuerySet

from challenge.common.problems import InputError, Message
from challenge.models import Response, User
from challenge.models.log import link_response, log_action, name_item
from challenge.storage.consistency import lock
from judging.models import Verdict, Withdrawal

WITHDRAWABLE = (Verdict.Source.OVERRULING, Verdict.Source.IMPORT)


def standing_overrulings(response: Response) -> QuerySet[Verdict]:
    """The overrulings that are not withdrawn, oldest first. The last one counts."""
    return response.verdicts.filter(source=Verdict.Source.OVERRULING, withdrawal=None)


def imported_with(verdict: Verdict) -> QuerySet[Verdict]:
    """The verdicts that the same import brought, and that are not withdrawn."""
    verdicts = Verdict.objects.filter(judge=verdict.judge, response__team=verdict.response.team_id, withdrawal=None)
    if "import" in verdict.settings:
        return verdicts.filter(settings__import=verdict.settings["import"])
    # Version 0.1.0 did not number its imports, so the file has to tell them apart.
    return verdicts.filter(settings__file=verdict.settings.get("file", "")).exclude(settings__has_key="import")


def withdraw_verdict(verdict: Verdict, *, reason: str, author: User | None) -> int:
    """After an overruling, the reply follows the judge again. After an import, what it superseded counts again.

    Returns how many verdicts were withdrawn, which is none the second time.
    """
    if verdict.source not in WITHDRAWABLE:
        raise InputError("Only an overruling or an imported verdict can be withdrawn. A judge's can be overruled.")
    if not (reason := reason.strip()):
        raise InputError("Give a reason: it goes into the audit log.")
    response, team = verdict.response, verdict.response.team
    with transaction.atomic():
        lock(team)
        if Withdrawal.objects.filter(verdict=verdict).exists():
            return 0
        if verdict.source == Verdict.Source.IMPORT:
            keys = list(imported_with(verdict).values_list("pk", flat=True))
            action = "verdicts.withdrawn"
            message = Message("Withdrew verdicts imported for %(team)s: %(count)s.", team=team.name, count=len(keys))
        else:
            # Earlier overrulings go too, or one of them would come back in place of the judge.
            keys = list(standing_overrulings(response).values_list("pk", flat=True))
            if keys[-1] != verdict.pk:
                raise InputError("A later overruling has replaced this one. Read it, and withdraw that one.")
            action = "overruling.withdrawn"
            message = Message(
                "Withdrew the overruling on %(item)s of %(team)s.", item=name_item(response.item), team=team.name
            )
        rows = [Withdrawal(verdict_id=key, author=author, reason=reason) for key in keys]
        Withdrawal.objects.bulk_create(rows, batch_size=200)
        log_action(team.challenge, author, action, message, reason, link=link_response(response))
    return len(keys)
