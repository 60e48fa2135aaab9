import re

import pytest
from django.test import Client
from django.urls import reverse

from challenge.teams import add_team


@pytest.fixture
def invite(challenge, organizing):
    return lambda **fields: organizing.post(reverse("members", args=[challenge.slug]), {"days": 30, **fields})


def test_an_invitation_shows_a_working_link_once(challenge, organizing, invite):
    response = invite(name="<b>Li</b>", role="team", team=add_team(challenge, "Aurora").pk)
    path = re.search(r"/enter/[^/]+/", response.text)[0]
    assert "no-store" in response["Cache-Control"]
    assert "Aurora" in Client().get(path, follow=True).text
    listing = organizing.get(reverse("members", args=[challenge.slug])).text
    assert "&lt;b&gt;Li" in listing
    assert path not in listing


def test_a_team_member_needs_a_team_of_this_challenge(challenge, other_challenge, invite):
    assert "needs one of this challenge" in invite(name="Li", role="team").text
    assert invite(name="Li", role="team", team=add_team(other_challenge, "Basalt").pk).context["form"].errors
    assert not challenge.memberships.filter(role="team").exists()


def test_a_name_never_leads_into_an_existing_account(challenge, administrator, invite):
    invite(name=administrator.username, role="auditor")
    assert challenge.memberships.get(role="auditor").user != administrator


def test_a_removed_member_no_longer_finds_the_challenge(challenge, organizing, member, client_of):
    auditor = member(challenge, "auditor")
    organizing.post(reverse("member-remove", args=[challenge.slug, auditor.memberships.get().pk]))
    assert client_of(auditor).get(reverse("teams", args=[challenge.slug])).status_code == 404


def test_an_organizer_can_renew_their_own_link_but_not_remove_themselves(challenge, organizing):
    own = [challenge.slug, challenge.memberships.get().pk]
    organizing.get(re.search(r"/enter/[^/]+/", organizing.post(reverse("member-link", args=own)).text)[0])
    organizing.post(reverse("member-link", args=own))
    assert "cannot remove yourself" in organizing.post(reverse("member-remove", args=own), follow=True).text
