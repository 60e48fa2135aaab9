"""The audit log."""

from django.urls import reverse

from challenge.common.problems import Message
from challenge.models import Challenge, Item, LogEntry, Response, User


def log_action(
    challenge: Challenge, actor: User | None, action: str, message: Message, reason: str = "", *, link: str = ""
) -> LogEntry:
    """Call it in the transaction that makes the change. `link` is the path of the page that shows what was changed."""
    stored = {**message.to_json(), "link": link} if link else message.to_json()
    return LogEntry.objects.create(challenge=challenge, actor=actor, action=action, message=stored, reason=reason)


def name_item(item: Item) -> str:
    """The item's full name, since items of other languages and tasks may have the same id."""
    return f"{item.language}/{item.task}/{item.key}"


def link_response(response: Response) -> str:
    return reverse("response-evidence", args=[response.team.challenge.slug, response.pk])
