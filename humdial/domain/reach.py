"""Whether a challenge is only its makers' own evaluation. Its menu and checklist then spare them an event's work."""

from django.db.models import Exists, Q

from annotation.models import Study
from challenge.models import Challenge, Role


def involves_others(challenge: Challenge) -> bool:
    """Somebody besides its organizers takes part, or is about to."""
    if challenge.event_id or challenge.deadline:
        return True
    made_by_import = Q(purpose=Study.Purpose.OFFICIAL) | Q(from_protocol=True)
    signs = (
        Exists(challenge.memberships.exclude(role=Role.ORGANIZER))
        | Exists(challenge.teams.filter(submissions__isnull=False, drives=None))
        | Exists(challenge.raters.all())
        | Exists(challenge.studies.exclude(made_by_import, state=Study.State.DRAFT, crowd=None))
        | Exists(challenge.releases.all())
    )
    return Challenge.objects.filter(signs, pk=challenge.pk).exists()
