"""A researcher, a lab and an organizer each meet their own pages, and can reach the others."""

import pytest
from django.urls import reverse
from django.utils import timezone

from annotation.domain.crowds.terms import set_terms
from annotation.domain.panel.invitations import add_rater
from annotation.domain.studies import official_study
from challenge.accounts.members import add_member
from challenge.domain.challenges import create_challenge
from challenge.domain.events.joining import create_event
from challenge.models import Challenge
from challenge.protocol import builtin_protocols, read_protocol_source
from scoring.domain.releases.freeze import freeze_release

FOR_OTHERS = {"Raters", "Human rating", "Releases", "Announcements"}


@pytest.fixture
def first_page(administrator, client_of):
    """Gives the titles of the menu's tabs, and the checklist's steps."""
    client = client_of(administrator)

    def visit(challenge):
        context = client.get(challenge.get_absolute_url()).context
        return {str(link.title) for group in context["menu"]() for link in group.links}, context["steps"]

    return visit


@pytest.mark.parametrize("protocol", builtin_protocols())
def test_a_new_challenge_leaves_to_its_checklist_what_its_maker_may_not_need(db, first_page, protocol):
    challenge = create_challenge("Mine", read_protocol_source(protocol))
    tabs, steps = first_page(challenge)
    assert tabs & FOR_OTHERS == ({"Raters", "Human rating"} if challenge.protocol.is_listening_test else set())
    assert {reverse(page, args=[challenge.slug]) for page in ("studies", "releases")} <= {step.url for step in steps}


INVOLVING = {
    "event": lambda challenge: create_event("Spring", challenge),
    "deadline": lambda challenge: Challenge.objects.update(deadline=timezone.now()),
    "member": lambda challenge: add_member(challenge, "Li", "team", challenge.teams.get(), by=None),
    "package": lambda challenge: challenge.teams.create(name="Another lab").submissions.create(),
    "rater": lambda challenge: add_rater(challenge, "Ann", "en"),
    "open study": lambda challenge: challenge.studies.update(state="open"),
    "audit": lambda challenge: challenge.studies.create(purpose="audit"),
    "crowd": lambda challenge: set_terms(official_study(challenge), by=None),
}


@pytest.mark.parametrize("sign", INVOLVING)
def test_raters_and_releases_come_forward_once_others_are_involved(db, first_page, sign):
    challenge = create_challenge("Mine", read_protocol_source("humdial-track1"))
    official_study(challenge)
    add_member(challenge, "A colleague", "organizer", by=None)
    challenge.teams.create(name="Checkpoint").drives.create(system_name="Live").team.submissions.create()
    tabs, steps = first_page(challenge)
    assert (tabs & FOR_OTHERS, [step.optional for step in steps]) == (set(), [False] * 3 + [True] * 5)

    INVOLVING[sign](challenge)
    tabs, steps = first_page(challenge)
    assert (tabs >= FOR_OTHERS, sum(step.optional for step in steps)) == (True, 2)


def test_a_release_brings_its_tab(track1, first_page):
    for team in track1.teams.all():
        team.drives.create(system_name="Live")
    assert "Releases" not in first_page(track1)[0]
    freeze_release(track1, accept_unscored="A trial.")
    assert "Releases" in first_page(track1)[0]
