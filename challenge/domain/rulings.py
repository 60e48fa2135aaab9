"""An organizer's last word on whether a reply is in the wrong language."""

from django.db import transaction

from challenge.common.problems import InputError, Message
from challenge.domain.signals import responses_changed
from challenge.models import Challenge, Response, User
from challenge.models.log import link_response, log_action, name_item
from challenge.protocol import Fault


def rule_on_language(response: Response, *, wrong: bool, actor: User | None, reason: str) -> None:
    """Rules that a reply is in the wrong language, or that it is not. The import's finding stays in `found_faults`."""
    if not reason.strip():
        raise InputError("Give a reason: it goes into the audit log.")
    names = {"team": response.team.name, "item": name_item(response.item)}
    if wrong:
        message = Message("Ruled that the reply of %(team)s to %(item)s is in the wrong language.", **names)
    else:
        message = Message("Ruled that the reply of %(team)s to %(item)s is in the right language.", **names)
    with transaction.atomic():
        response.refresh_from_db(fields=["faults"], from_queryset=Response.objects.select_for_update(no_key=True))
        if wrong == (Fault.WRONG_LANGUAGE in response.faults):
            return
        others = [fault for fault in response.faults if fault != Fault.WRONG_LANGUAGE]
        response.faults = sorted([*others, Fault.WRONG_LANGUAGE.value]) if wrong else others
        response.save(update_fields=["faults"])
        log_action(
            response.team.challenge, actor, "response.ruled", message, reason.strip(), link=link_response(response)
        )
        responses_changed.send(Challenge, challenge=response.team.challenge, team=response.team)
