"""One set of teams and people, and one link for each person."""

import pytest
from django.urls import reverse

from annotation.domain.panel import invitations
from challenge.accounts.links import issue_link, revoke_links
from challenge.accounts.members import add_account, add_member, remove_member
from challenge.common.problems import InputError
from challenge.domain.challenges import create_challenge
from challenge.domain.edits import edit_team, remove_team
from challenge.domain.events.entrants import edit_entrant
from challenge.domain.teams import add_team
from challenge.models import Team
from humdial.domain.tokens import find_token, issue_token


@pytest.fixture
def outside(challenge):
    return create_challenge("Elsewhere", challenge.protocol_source)


@pytest.fixture
def li(event, challenge, organizer):
    return add_member(challenge, "Li", "team", add_team(challenge, "Aurora"), by=organizer)


def with_password(membership):
    membership.user.set_password("a password of her own")
    membership.user.save()
    return membership.user


def test_outside_an_event_a_second_link_is_another_account_and_says_so(challenge, other_challenge, entered, opens):
    first, second = (
        issue_link(add_member(each, name, "auditor", by=None), by=None)
        for each, name in ((challenge, "Ann"), (other_challenge, "Ann Lee"))
    )
    client = entered(first)
    assert "signed you in as Ann Lee, in place of Ann." in client.get(second, follow=True).text
    assert [opens(client, "teams", each) for each in (challenge, other_challenge)] == [False, True]


def test_entering_a_second_track_ends_no_link_session_or_token(li, other_challenge, organizer, entered, opens):
    path = issue_link(li, by=organizer)
    client, token = entered(path), issue_token(li.user, "Uploads")
    assert not opens(client, "portal", other_challenge)
    assert add_team(other_challenge, "ａｕｒｏｒａ").name == "Aurora"
    assert [opens(each, "portal", other_challenge) for each in (client, entered(path))] == [True, True]
    assert find_token(token)


def test_a_link_is_replaced_and_revoked_from_either_track(li, challenge, other_challenge, organizer, entered, opens):
    first = issue_link(li, by=organizer)
    there = add_team(other_challenge, "Aurora").memberships.get()
    second = issue_link(there, by=organizer)
    assert [opens(entered(path), "portal", challenge) for path in (first, second)] == [False, True]
    revoke_links(li, by=organizer)
    assert not opens(entered(second), "portal", other_challenge)


def test_leaving_the_track_that_made_the_link_keeps_it(li, challenge, other_challenge, organizer, entered, opens):
    path, entrant = issue_link(li, by=organizer), li.team.entrant
    edit_entrant(entrant, tracks=["duplex"])
    client = entered(path)
    assert [opens(client, "portal", each) for each in (challenge, other_challenge)] == [False, True]
    remove_team(entrant.teams.get())
    assert (client.get(reverse("home")).status_code, challenge.event.entrants.count()) == (302, 0)


def test_a_team_stays_in_a_track_to_which_it_has_submitted(li):
    li.team.submissions.create(file_name="a.zip", state="accepted")
    with pytest.raises(InputError, match="has submitted to Emotion"):
        edit_entrant(li.team.entrant, tracks=["Duplex"])
    assert Team.objects.get() == li.team


def test_a_new_name_holds_over_the_event_and_must_be_free_in_it(li, event, challenge, other_challenge):
    add_team(other_challenge, "Aurora")
    edit_team(li.team, "Borealis", [], "")
    assert list(Team.objects.values_list("name", "other_names")) == [("Borealis", ["Aurora"])] * 2
    basalt = add_team(challenge, "Basalt")
    add_team(other_challenge, "Cinder")
    with pytest.raises(InputError, match="exists already"):
        edit_team(basalt, "CINDER", [], "")
    assert [each.name for each in event.entrants.all()] == ["Borealis", "Basalt", "Cinder"]


def test_organizers_come_and_go_over_the_event(li, challenge, other_challenge, organizer, entered, opens):
    ada = add_member(other_challenge, "Ada", "organizer", by=organizer)
    add_team(other_challenge, "Aurora")
    client, kept = entered(issue_link(ada, by=organizer)), issue_link(li, by=ada.user)
    fellow = issue_link(add_member(challenge, "Bo", "auditor", by=ada.user), by=ada.user)
    assert opens(client, "settings", challenge)
    remove_member(ada, by=None)
    assert not ada.user.memberships.exists()
    assert not opens(entered(fellow), "teams", other_challenge)
    assert opens(entered(kept), "portal", other_challenge)


def test_an_event_s_organizer_gets_no_way_into_a_role_elsewhere(li, organizer, outside, member, client_of, entered):
    user = with_password(li)
    client, token = entered(issue_link(li, by=organizer)), issue_token(user, "Made through the link")
    fields = {"name": user.username, "role": "organizer", "days": 30, "has_account": True}
    page = client_of(member(outside)).post(reverse("members", args=[outside.slug]), fields, follow=True)
    assert "sessions and API tokens have ended too" in page.text
    assert (client.get(reverse("home")).status_code, find_token(token)) == (302, None)
    with pytest.raises(InputError, match="rights outside"):
        issue_link(li, by=organizer)


def test_a_link_outlasts_a_role_elsewhere_only_while_its_maker_organizes_there(li, organizer, outside, entered, opens):
    also = outside.memberships.create(user=organizer, role="organizer")
    user = with_password(li)
    client, token = entered(issue_link(li, by=organizer)), issue_token(user, "Uploads")
    assert not add_account(outside, user.username, "auditor", by=organizer).ended_links
    assert opens(client, "teams", outside)
    assert find_token(token)
    remove_member(also, by=None)
    assert (opens(client, "teams", outside), find_token(token)) == (False, None)


def test_a_rater_serves_two_panels_by_one_link(event, challenge, other_challenge, organizer, client_of, entered):
    invitation = invitations.invite_rater(challenge, "Rita", "en", by=organizer)
    rita, staff = invitation.rater, client_of(organizer)
    with pytest.raises(InputError, match="rates for this event already"):
        invitations.invite_rater(other_challenge, "RITA", "en", by=organizer)
    staff.post(reverse("raters-share", args=[other_challenge.slug]), {"rater": rita.pk})
    assert entered(invitation.path).get(reverse("challenge-open", args=[other_challenge.slug])).status_code == 302
    assert "In use" in staff.get(reverse("raters", args=[other_challenge.slug])).text

    invitations.remove_rater(rita, by=organizer)
    assert entered(invitation.path).get(reverse("challenge-open", args=[other_challenge.slug])).status_code == 302
    url = reverse("api-event-raters-list", args=[challenge.slug])
    offered = [each["id"] for each in staff.get(url).json()]
    assert staff.post(url, {"ids": offered}, "application/json").status_code == 201
    invitations.revoke_link(challenge.raters.get(), by=organizer)
    assert [each.state for each in rita.user.raters.all()] == ["paused", "paused"]
    assert entered(invitation.path).get(reverse("home")).status_code == 302
