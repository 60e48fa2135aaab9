"""Putting a challenge that has teams and people into an event."""

import pytest
from django.urls import reverse

from challenge.accounts.links import issue_link
from challenge.accounts.members import add_member, remove_member
from challenge.common.problems import InputError
from challenge.domain.events.joining import create_event, join_event, plan_joining
from challenge.domain.teams import add_team
from challenge.models import Team
from scoring.domain.evidence import gather_snapshot
from tests.fixtures.scored import score_everything


@pytest.fixture
def spring(challenge, organizer):
    add_member(challenge, "Li", "team", add_team(challenge, "Aurora"), by=None)
    add_team(challenge, "Zephyr")
    return create_event("Spring", challenge, "Emotion", organizer)


@pytest.mark.postgresql
def test_teams_are_matched_and_shown_before_anything_changes(spring, other_challenge, organizer, client_of):
    other_challenge.memberships.create(user=organizer, role="organizer")
    add_member(other_challenge, "Wang", "team", add_team(other_challenge, "AURORA"), by=None)
    add_member(other_challenge, "Ada", "auditor", by=None)
    client, url = client_of(organizer), reverse("event-join", args=[other_challenge.slug])
    fields = {"event": spring.pk, "as_track": "Duplex"}
    plan = client.post(url, fields).context["plan"]
    assert [(str(each.team), str(each.entrant)) for each in plan.matched] == [("AURORA", "Aurora")]
    assert ([str(each.user) for each in plan.staff], spring.challenges.count()) == (["Ada"], 1)

    add_team(other_challenge, "zephyr")
    stale = client.post(url, {**fields, "shown": plan.digest})
    assert ("changed after the preview" in stale.text, spring.challenges.count()) == (True, 1)
    assert client.post(url, {**fields, "shown": stale.context["plan"].digest}).status_code == 302
    teams = Team.objects.filter(entrant__name="Aurora")
    assert {team.name: sorted(str(each.user) for each in team.memberships.all()) for team in teams} == {
        "Aurora": ["Li", "Wang"],
        "AURORA": ["Li", "Wang"],
    }


def test_a_second_phase_of_a_track_gets_the_track_s_teams(spring, other_challenge, administrator, client_of):
    client, body = client_of(administrator), {"event": spring.slug, "track": "emotion"}
    plan = client.post(reverse("api-event-preview", args=[other_challenge.slug]), body).json()
    assert (plan["track"], plan["entering"]) == ("Emotion", ["Aurora", "Zephyr"])
    client.post(reverse("api-event-join", args=[other_challenge.slug]), {**body, "digest": plan["digest"]})
    assert str(other_challenge.memberships.get(team__name="Aurora").user) == "Li"


def test_joining_changes_no_evidence(track1, spring):
    score_everything(track1)
    before = gather_snapshot(track1)
    assert len(join_event(spring, track1, "Another track").matched) == 1
    assert gather_snapshot(track1) == before


def test_an_organizer_of_one_side_cannot_join_the_two(spring, other_challenge, organizer, member, client_of):
    stranger = member(other_challenge)
    for user in (organizer, stranger):
        with pytest.raises(InputError, match="organizes both"):
            join_event(spring, other_challenge, by=user)
    client = client_of(stranger)
    page = client.post(reverse("event-join", args=[other_challenge.slug]), {"event": spring.pk, "as_track": "A"})
    answer = client.post(reverse("api-event-preview", args=[other_challenge.slug]), {"event": spring.slug})
    assert ("Aurora" in page.text, answer.status_code) == (False, 404)


def test_a_former_organizer_s_link_does_not_come_to_open_the_event(spring, challenge, other_challenge, entered, opens):
    former = add_member(other_challenge, "Former", "organizer", by=None)
    paths = {
        name: issue_link(
            add_member(other_challenge, name, "team", add_team(other_challenge, name), by=None), by=former.user
        )
        for name in ("Aurora", "Basalt")
    }
    remove_member(former, by=None)
    client = entered(paths["Aurora"])
    assert [str(link.user) for link in join_event(spring, other_challenge).ending] == ["Aurora"]
    assert [opens(each, "portal", challenge) for each in (client, entered(paths["Aurora"]))] == [False, False]
    assert opens(entered(paths["Basalt"]), "portal", other_challenge)


def test_one_person_in_two_teams_is_refused(spring, challenge, other_challenge):
    li = challenge.memberships.get(role="team").user
    other_challenge.memberships.create(user=li, role="team", team=add_team(other_challenge, "Basalt"))
    with pytest.raises(InputError, match="Li is in Basalt here and in Aurora"):
        plan_joining(spring, other_challenge)
