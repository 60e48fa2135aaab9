"""The audit log."""

from challenge.models import Challenge, LogEntry, User
from challenge.problems import Message


def log_action(challenge: Challenge, actor: User | None, action: str, message: Message, reason: str = "") -> LogEntry:
    """Call it in the transaction that makes the change."""
    return LogEntry.objects.create(
        challenge=challenge, actor=actor, action=action, message=message.to_json(), reason=reason
    )
