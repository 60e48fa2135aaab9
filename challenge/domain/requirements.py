"""What a challenge can require of a team's hand-in, besides its replies. An organizer's import needs neither."""

import re

from django.db import transaction

from challenge.common.problems import InputError, Message
from challenge.domain.changes import Label, describe_changes, with_changes
from challenge.models import Challenge, Submission, User
from challenge.models.log import log_action

IMAGE_DIGEST = re.compile(r"(?:\S+@)?(sha256:[0-9a-f]{64})")  # Docker prints it after the image's name.


def set_requirements(challenge: Challenge, description: bool, image_digest: bool, actor: User | None = None) -> None:
    """Packages that were accepted earlier go on counting."""
    before = _shown(challenge)
    challenge.requires_description, challenge.requires_image_digest = description, image_digest
    if changes := describe_changes(before, _shown(challenge)):
        with transaction.atomic():
            challenge.save(update_fields=["requires_description", "requires_image_digest"])
            message = with_changes(Message("Changed what a hand-in must come with."), changes)
            log_action(challenge, actor, "challenge.requirements", message)


def _shown(challenge: Challenge) -> dict[Label, object]:
    return {
        Message("Require a system description"): challenge.requires_description,
        Message("Require an image digest"): challenge.requires_image_digest,
    }


def clean_image_digest(text: str, *, required: bool = False) -> str:
    """Gives “sha256:” and its digits, without the image's name, which may be that of a private registry."""
    if not (text := text.strip().lower()):
        if required:
            raise InputError("This challenge requires the digest of your system's image.")
        return ""
    if not (match := IMAGE_DIGEST.fullmatch(text)):
        raise InputError("An image digest is “sha256:” followed by 64 hexadecimal digits.")
    return match[1]


def check_description(submission: Submission) -> None:
    """Call it once the package has been read, as the description may lie in it."""
    if submission.by_team and submission.team.challenge.requires_description and not submission.description:
        raise InputError("This challenge requires a system description. Send the package again with its PDF.")


def lacking_submissions(challenge: Challenge) -> list[Submission]:
    """Those that count without all that is required, as they were imported or came before the requirement."""
    counted = Submission.objects.filter(pk__in=challenge.teams.values("submission")).select_related("team")
    return [
        each
        for each in counted.defer("problems").order_by("team")
        if (challenge.requires_description and not each.description)
        or (challenge.requires_image_digest and not each.image_digest)
    ]
