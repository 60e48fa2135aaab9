"""The signal that tells other apps when a challenge's responses have changed."""

from django.dispatch import Signal

# Sent with `challenge`, inside the transaction, when the responses that count, their faults or a team's status change.
# It has a `team` too if the change is that team's alone.
responses_changed = Signal()
