"""Who may see a release."""

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse

from challenge.common.problems import InputError, Message
from challenge.domain.announcements import announce
from challenge.domain.dev_phases import describe_shared_items
from challenge.domain.hand_ins import teams_still_competing
from challenge.models import Challenge, User
from challenge.models.log import log_action
from scoring.domain.releases.feedback import present_feedback
from scoring.domain.releases.public_audit import encode_public_audit
from scoring.domain.releases.stored import release_record
from scoring.models.releases import Feedback, Release

Audience = Release.Audience


@transaction.atomic
def publish_release(
    release: Release, audience: str = Audience.PUBLIC, *, offer_archive: bool = False, by: User | None = None
) -> None:
    """The audience "organizers" withdraws it. Offering the archive discloses the test set's texts and every reply."""
    if audience not in Audience.values:
        raise InputError("The audience must be one of: %(known)s.", known=", ".join(Audience.values))
    wanted = audience, offer_archive and audience == Audience.PUBLIC
    if (release.audience, release.offers_archive) == wanted:
        return
    is_news = release.audience == Audience.ORGANIZERS
    release.audience, release.offers_archive = wanted
    release.save(update_fields=["audience", "offers_archive"])
    log_action(release.challenge, by, "release.audience", _describe(release))
    if is_news:
        announce(
            release.challenge,
            Message(
                "Results of %(challenge)s: release %(number)s", challenge=release.challenge.name, number=release.number
            ),
            Message("The organizers have released results. A team that is in them finds its scores and feedback here."),
            link=reverse("team-results", args=[release.challenge.slug]),
            by=by,
        )


def show_audit(release: Release, shown: bool = True, *, by: User | None = None) -> None:
    """Puts the audit's conclusions and the corrected leaderboard on the release's page. They come from its archive."""
    if release.shows_audit == shown:
        return
    release.public_audit = encode_public_audit(release_record(release)) if shown else ""
    if shown:
        message = Message("Put the judge audit on the page of release %(number)s.", number=release.number)
    else:
        message = Message("Took the judge audit off the page of release %(number)s.", number=release.number)
    with transaction.atomic():
        release.save(update_fields=["public_audit"])
        log_action(release.challenge, by, "release.audit", message)


def describe_feedback_risk(challenge: Challenge) -> Message | None:
    """Any audience but the organizers shows each team its feedback, which helps a team that can still hand in."""
    if shared := describe_shared_items(challenge):
        return shared
    if count := teams_still_competing(challenge):
        return Message(
            "Teams that can still hand in a package: %(count)s. "
            "Their feedback shows which turns and labels are scored.",
            count=count,
        )
    return None


def public_releases(challenge: Challenge) -> QuerySet[Release]:
    return challenge.releases.filter(audience=Audience.PUBLIC)


def released_feedback(challenge: Challenge, team_id: int | None) -> Feedback | None:
    """A team's part of the latest release that it may see."""
    visible = Feedback.objects.filter(release__challenge=challenge).exclude(release__audience=Audience.ORGANIZERS)
    feedback = visible.filter(team=team_id).select_related("release").order_by("-release__number").first()
    return feedback and present_feedback(feedback)


def _describe(release: Release) -> Message:
    if release.offers_archive:
        return Message("Published release %(number)s with its archive.", number=release.number)
    if release.audience == Audience.PUBLIC:
        return Message("Published release %(number)s.", number=release.number)
    if release.audience == Audience.TEAMS:
        return Message("Showed each team its scores in release %(number)s.", number=release.number)
    return Message("Withdrew release %(number)s.", number=release.number)
