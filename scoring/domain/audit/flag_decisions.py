"""An organizer's decisions on flagged replies."""

from django.db import transaction
from django.utils import timezone

from challenge.common.problems import InputError, Message
from challenge.models import Response, User
from challenge.models.log import link_response, log_action, name_item
from challenge.storage.consistency import lock
from judging.models import FlagDismissal
from scoring.domain.audit.reply_flags import flag_replies


def decide_flag(response: Response, *, dismissed: bool, reason: str, author: User | None) -> None:
    """Dismisses the reply's flag, or raises it again. Neither changes a score."""
    if not (reason := reason.strip()):
        raise InputError("Give a reason: it goes into the audit log.")
    challenge, names = response.team.challenge, {"item": name_item(response.item), "team": response.team.name}
    with transaction.atomic():
        lock(response.team)
        flag = next(iter(flag_replies(challenge, response)), None)
        if flag is None:
            raise InputError("This reply is not flagged.")
        if dismissed == (flag.dismissal is not None):
            return
        if dismissed:
            FlagDismissal.objects.create(response=response, phrase=flag.sign.phrase, author=author, reason=reason)
            action, message = "reply.cleared", Message("Dismissed the flag on %(item)s of %(team)s.", **names)
        else:
            response.flag_dismissals.filter(lifted_at=None).update(lifted_at=timezone.now())
            action, message = "reply.flagged", Message("Raised the flag on %(item)s of %(team)s again.", **names)
        log_action(challenge, author, action, message, reason, link=link_response(response))
