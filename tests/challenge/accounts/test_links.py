from datetime import timedelta

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from challenge.accounts.links import issue_link, revoke_links
from challenge.accounts.members import add_account, add_member, remove_member
from challenge.common.problems import InputError
from challenge.domain.teams import add_team
from challenge.models import Membership, SignInLink


def entered(path):
    client = Client()
    client.get(path)
    return client


def is_signed_in(client):
    return client.get(reverse("home")).status_code == 200


@pytest.fixture
def organizer(challenge, member):
    return member(challenge)


@pytest.fixture
def guest(challenge, organizer):
    return add_member(challenge, "王芳", "auditor", by=organizer)


def test_a_link_signs_in_on_every_device_and_is_stored_only_as_a_hash(guest, organizer):
    path = issue_link(guest, by=organizer)
    assert is_signed_in(entered(path))
    assert is_signed_in(entered(path))
    assert path.split("/")[2] not in str(list(SignInLink.objects.values()))


def test_a_link_leads_to_the_first_page_of_its_role_in_its_language(challenge, organizer):
    membership = add_member(challenge, "Li", "team", add_team(challenge, "Aurora"), by=organizer)
    response = Client().get(issue_link(membership, by=organizer, language="zh"), follow=True)
    assert response.redirect_chain[-1][0] == reverse("portal", args=[challenge.slug])
    assert '<html lang="zh-Hans">' in response.text


def test_revoking_a_link_ends_its_sessions(guest, organizer):
    path = issue_link(guest, by=organizer)
    client = entered(path)
    revoke_links(guest, by=organizer)
    assert not is_signed_in(client)
    assert "revoked" in Client().get(path).text


def test_a_new_link_ends_the_old_one(guest, organizer):
    old = issue_link(guest, by=organizer)
    client = entered(old)
    new = issue_link(guest, by=organizer)
    assert [is_signed_in(each) for each in (client, entered(old), entered(new))] == [False, False, True]


def test_a_link_expires_and_its_session_with_it(guest, organizer):
    path = issue_link(guest, by=organizer, days=1)
    assert entered(path).session.get_expiry_date() == guest.links.get().expires_at
    guest.links.update(expires_at=timezone.now() - timedelta(seconds=1))
    response = Client().get(path)
    assert response.status_code == 403
    assert "expired" in response.text


def test_a_link_that_was_cut_short_says_so(guest, organizer):
    assert "copied all of it" in Client().get(issue_link(guest, by=organizer)[:-3] + "/").text


def test_an_organizer_gets_no_link_into_an_administrators_account(challenge, organizer, administrator, client_of):
    membership = Membership.objects.create(challenge=challenge, user=administrator, role="organizer")
    response = client_of(organizer).post(reverse("member-link", args=[challenge.slug, membership.pk]), follow=True)
    assert "only a site administrator" in response.text
    assert not SignInLink.objects.exists()


def test_a_link_into_two_challenges_takes_an_organizer_of_both(guest, organizer, other_challenge):
    Membership.objects.create(challenge=other_challenge, user=guest.user, role="organizer")
    with pytest.raises(InputError, match="rights outside"):
        issue_link(guest, by=organizer)
    Membership.objects.create(challenge=other_challenge, user=organizer, role="organizer")
    assert is_signed_in(entered(issue_link(guest, by=organizer)))


def test_a_link_stops_when_its_account_gains_rights_elsewhere(guest, organizer, other_challenge):
    path = issue_link(guest, by=organizer)
    Membership.objects.create(challenge=other_challenge, user=guest.user, role="organizer")
    assert not is_signed_in(entered(path))


def test_joining_another_challenge_ends_the_sessions_that_links_began(guest, organizer, other_challenge):
    guest.user.set_password("a password of her own")
    guest.user.save()
    client = entered(issue_link(guest, by=organizer))
    add_account(other_challenge, guest.user.username, "organizer", by=None)
    assert not is_signed_in(client)


def test_an_account_without_a_password_cannot_be_added_elsewhere(guest, other_challenge):
    with pytest.raises(InputError, match="Nobody signs in"):
        add_account(other_challenge, guest.user.username, "auditor", by=None)


def test_a_removed_organizer_keeps_no_way_back_but_teams_keep_their_links(challenge, guest, organizer):
    fellow = issue_link(guest, by=organizer)
    team = issue_link(add_member(challenge, "Li", "team", add_team(challenge, "Aurora"), by=organizer), by=organizer)
    remove_member(organizer.memberships.get(), by=None)
    assert [is_signed_in(entered(path)) for path in (fellow, team)] == [False, True]
