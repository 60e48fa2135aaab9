"""Admitting newcomers. Anyone can type any id, so a participant is recognised only by their browser."""

import hashlib
import re
import secrets
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from annotation.domain.crowds.places import batch_size, places_taken, release_abandoned, unpromised_ratings
from annotation.models import Crowd, Participant, Rater, Study
from challenge.accounts.members import create_account
from challenge.common.problems import InputError
from challenge.models import Membership, Role
from challenge.storage.consistency import lock

# It admits no placeholder that a platform failed to fill in, and nothing that would break a list of payments.
PLATFORM_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._@+:-]{0,99}")
RATE_WINDOW = timedelta(minutes=1)


@dataclass(frozen=True)
class Newcomer:
    platform_id: str  # as `clean_id` gives it
    browser_key: str  # a secret that their browser held before they asked to start
    language: str
    platform_study: str = ""
    platform_session: str = ""


class TooManyArrivals(InputError):
    def __init__(self) -> None:
        super().__init__("Many people are arriving at once. Please try again in a minute.")


def new_browser_key() -> str:
    return secrets.token_urlsafe(24)


def clean_id(text: str) -> str:
    """The id, or nothing if the text cannot be one."""
    return text.strip() if PLATFORM_ID.fullmatch(text.strip()) else ""


def find_returning(crowd: Crowd, browser_key: str, platform_id: str = "") -> Participant | None:
    """The participant who began in this browser. Raises InputError if they have another id than the one given."""
    found = crowd.participants.select_related("rater__user").filter(browser=_digest(browser_key)).first()
    if found and platform_id and found.platform_id.lower() != platform_id.lower():
        raise InputError("Somebody has taken part from this browser under another id. Each person can take part once.")
    if found and found.rater.link_revoked:
        raise InputError("This link was revoked or replaced. Ask the organizer for a new one.")
    return found


def admit(crowd: Crowd, newcomer: Newcomer) -> Participant:
    """Asking again from the same browser, as a double click does, gives the same participant."""
    release_abandoned(crowd)
    with transaction.atomic():
        crowd = lock(crowd)
        if returning := find_returning(crowd, newcomer.browser_key, newcomer.platform_id):
            return returning
        if crowd.participants.filter(arrived_at__gt=timezone.now() - RATE_WINDOW).count() >= crowd.arrivals_per_minute:
            raise TooManyArrivals
        if crowd.participants.filter(platform_id__iexact=newcomer.platform_id).exists():
            raise InputError(
                "This id has taken part already. To go on, open the link in the browser in which you began, "
                "or ask the researchers for a personal link."
            )
        refuse_if_closed(crowd)
        refuse_if_full(crowd, newcomer.language)
        return _enrol(crowd, newcomer)


def refuse_if_closed(crowd: Crowd) -> None:
    if not crowd.is_open or crowd.study.state != Study.State.OPEN:
        raise InputError("This study is not taking newcomers now.")


def refuse_if_full(crowd: Crowd, language: str) -> None:
    """The caller holds the crowd's lock, so that two people cannot take the last place."""
    if places_taken(crowd) >= crowd.max_people or not unpromised_ratings(crowd, language):
        raise InputError("This study is full. A place may come free later.")


def _enrol(crowd: Crowd, newcomer: Newcomer) -> Participant:
    challenge, name = crowd.study.challenge, f"crowd-{secrets.token_hex(4)}"
    user = create_account(name)
    Membership.objects.create(challenge=challenge, user=user, role=Role.RATER)
    return crowd.participants.create(
        rater=Rater.objects.create(challenge=challenge, crowd=crowd, user=user, name=name, language=newcomer.language),
        platform_id=newcomer.platform_id,
        platform_study=clean_id(newcomer.platform_study),
        platform_session=clean_id(newcomer.platform_session),
        browser=_digest(newcomer.browser_key),
        batch_clips=batch_size(crowd, newcomer.language),
    )


def _digest(browser_key: str) -> str:
    return hashlib.sha256(browser_key.encode()).hexdigest()
