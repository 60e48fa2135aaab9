"""Saves a challenge's delay anchors in its protocol."""

from django.db import transaction

from challenge.domain.challenges import replace_protocol
from challenge.models import Challenge, User
from scoring.aggregators.duplex.options import Anchors
from scoring.domain.duplex.delay_anchors import write_anchors


def pin_anchors(
    challenge: Challenge, fastest: float | None, baseline: float | None, actor: User | None = None, reason: str = ""
) -> None:
    """Writes the anchors into the protocol, and so into every release. None lets the teams' delays set that one."""
    with transaction.atomic():
        # The rest of the protocol may have been edited since the challenge was loaded.
        challenge.refresh_from_db(
            fields=["protocol_source"], from_queryset=Challenge.objects.select_for_update(no_key=True)
        )
        source = write_anchors(challenge.protocol_source, Anchors(fastest, baseline))
        replace_protocol(challenge, source, actor, reason)
