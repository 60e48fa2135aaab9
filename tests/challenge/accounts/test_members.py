import re

import pytest
from django.test import Client
from django.urls import reverse

from challenge.domain.teams import add_team
from challenge.models import User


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


def test_a_new_link_lasts_as_long_as_was_chosen(challenge, organizing, member):
    auditor = member(challenge, "auditor").memberships.get()
    url = reverse("member-link", args=[challenge.slug, auditor.pk])
    organizing.post(url, {"days": 120})
    assert "from 1 to 365 days" in organizing.post(url, {"days": 366}, follow=True).text
    assert (auditor.links.get().days, auditor.links.get().state) == (120, "valid")

    url = reverse("api-members-link", args=[challenge.slug, auditor.pk])
    assert organizing.post(url, {"days": 2}).status_code == 201
    assert auditor.links.first().days == 2
    assert organizing.delete(url).status_code == 204
    assert auditor.links.first().state == "revoked"


def test_an_invitation_by_api_is_repeated_only_without_an_idempotency_key(challenge, organizing):
    url, body = reverse("api-members-list", args=[challenge.slug]), {"name": "Ann", "role": "auditor"}
    keys = [{"Idempotency-Key": "a"}, {"Idempotency-Key": "a"}, {"Idempotency-Key": "b"}, {}, {}]
    answers = [organizing.post(url, body, "application/json", headers=key).json() for key in keys]
    assert answers[0] == answers[1]
    assert challenge.memberships.filter(role="auditor").count() == 4


def test_an_account_is_found_in_any_spelling_but_never_guessed(challenge, invite):
    for name in ("Ötto", "Ann", "ann"):
        User.objects.create_user(name, password="correct horse battery")
    invite(name="ÖTTO", role="auditor", has_account=True)
    assert "could mean any of" in invite(name="ANN", role="auditor", has_account=True).text
    assert challenge.memberships.get(role="auditor").user.username == "Ötto"
