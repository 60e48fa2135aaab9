"""An organizer who also rates can keep team names, and every page that shows them, from themselves."""

from django.db import transaction

from challenge.common.problems import Message
from challenge.models import Challenge, Membership, Role, User
from challenge.models.log import log_action


@transaction.atomic
def hide_teams(challenge: Challenge, organizer: User) -> None:
    # A site administrator organizes without a membership, and needs one to hold the choice.
    membership, _ = Membership.objects.get_or_create(challenge=challenge, user=organizer, role=Role.ORGANIZER)
    if Membership.objects.filter(pk=membership.pk, hides_teams=False).update(hides_teams=True):
        log_action(challenge, organizer, "teams.hidden", Message("Hid team names from themselves while rating."))


@transaction.atomic
def show_teams(challenge: Challenge, organizer: User) -> None:
    """Shows team names to the organizer again before rating has closed, and logs that."""
    if challenge.memberships.filter(user=organizer, hides_teams=True).update(hides_teams=False):
        log_action(challenge, organizer, "teams.shown", Message("Chose to see team names before rating had closed."))


def reveal_teams(challenge: Challenge) -> None:
    challenge.memberships.update(hides_teams=False)
