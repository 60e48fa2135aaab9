"""How the apps above hear of changes here."""

from django.dispatch import Signal

# Sent with `challenge`, inside the transaction, when the responses that count, their faults or a team's status change.
responses_changed = Signal()

# Sent with `job`, inside the transaction, when a job fails for good. The sender is its kind.
job_failed = Signal()
