"""Pinning the two delays that the delay score is measured against."""

import tomlkit

from challenge.challenges import replace_protocol
from challenge.models import Challenge, User
from challenge.problems import InputError


def pin_anchors(
    challenge: Challenge, fastest: float | None, baseline: float | None, actor: User | None = None, reason: str = ""
) -> None:
    """They are kept in the challenge's protocol, and so in every release. None lets the teams set one again."""
    if fastest is not None and baseline is not None and fastest >= baseline:
        raise InputError("The fastest delay must be less than the baseline's.")
    document = tomlkit.parse(challenge.protocol_source)
    scoring = document.setdefault("scoring", tomlkit.table())
    for key, seconds in {"pinned_fastest": fastest, "pinned_baseline": baseline}.items():
        if seconds is None:
            scoring.pop(key, None)
        else:
            scoring[key] = seconds
    replace_protocol(challenge, tomlkit.dumps(document), actor, reason)
