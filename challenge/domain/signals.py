"""How the apps above hear of changes here."""

from django.dispatch import Signal

# Sent with `challenge`, inside the transaction, when the responses that count, their faults or a team's status change.
responses_changed = Signal()
