"""The accounts with which a visitor tries each role."""

from annotation.domain.panel.invitations import add_rater, give_link
from annotation.models import Rater
from challenge.accounts.links import issue_administrator_link, issue_link
from challenge.accounts.members import add_member
from challenge.models import Challenge, Role, User

ORGANIZER = "demo-organizer"
RATERS = {"en": ("Rater, English", "Visitor"), "zh": ("Rater, Chinese (评分员)", "访客")}
LINK_DAYS = 30


def visitor_links(challenge: Challenge) -> dict[str, str]:
    """Fresh sign-in paths, by role."""
    links = {"Organizer": _organizer_link(challenge)}
    for language, (title, name) in RATERS.items():
        rater = Rater.objects.filter(challenge=challenge, name=name).first() or add_rater(challenge, name, language)
        links[title] = give_link(rater, by=None).path
    member = challenge.memberships.filter(role=Role.TEAM).first()
    member = member or add_member(challenge, "Team visitor", Role.TEAM, challenge.teams.first(), by=None)
    return {**links, "Team member": issue_link(member, by=None)}


def _organizer_link(challenge: Challenge) -> str:
    """On a server that has real challenges or an administrator of its own, the visitor gets the samples only."""
    in_real_use = Challenge.objects.filter(simulated=False).exists() or User.objects.filter(is_superuser=True).exists()
    user = User.objects.filter(username=ORGANIZER).first()
    user = user or User.objects.create_user(ORGANIZER, name="Demo organizer", is_superuser=not in_real_use)
    if user.is_superuser:
        return issue_administrator_link(user, LINK_DAYS)
    for sample in Challenge.objects.filter(simulated=True):
        sample.memberships.get_or_create(user=user, role=Role.ORGANIZER)
    return issue_link(challenge.memberships.get(user=user), by=None)
