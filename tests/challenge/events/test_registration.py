import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from challenge.common.problems import InputError
from challenge.domain.announcements import announce
from challenge.domain.challenges import create_challenge
from challenge.domain.events.joining import create_event
from challenge.domain.events.registrations import Person, rules_digest
from challenge.domain.events.settings import edit_event
from challenge.domain.events.team_lists import read_members
from challenge.domain.teams import add_team
from challenge.models import Job, Team, User


@pytest.fixture
def sign_up(event):
    def send(name="Aurora", **fields):
        defaults = {
            "affiliation": "A lab",
            "tracks": ["Emotion", "Duplex"],
            "members": "Li Wei, li@example.org\n王芳",
            "accept_rules": True,
            "rules_digest": rules_digest(event),
        }
        return Client().post(reverse("event-sign-up", args=[event.slug]), {"name": name, **defaults, **fields})

    return send


@pytest.fixture
def staff(organizer, client_of):
    return client_of(organizer)


@pytest.fixture
def approve(event, challenge, staff):
    def send(**fields):
        chosen = " ".join(str(each.pk) for each in event.registrations.all())
        url = reverse("registrations-approve", args=[challenge.slug])
        return staff.post(url, {"chosen": chosen, "days": 30, **fields}, follow=True)

    return send


def links_in(page):
    return re.findall(r'value="http://testserver(/enter/[^/]+/)"', page.text)


def test_approval_gives_each_member_one_link_to_the_chosen_tracks(event, sign_up, approve, entered, opens):
    sign_up()
    sign_up("Basalt", tracks=["Duplex"], members="Bo <li@example.org>")
    assert not Team.objects.exists()
    links = links_in(approve(csrfmiddlewaretoken="once"))
    reached = [[opens(entered(link), "portal", each) for each in event.challenges.all()] for link in links]
    assert reached == [[True, True], [True, True], [False, True]]
    assert links_in(approve(csrfmiddlewaretoken="once")) == links
    assert "decided already" in approve().text
    assert (User.objects.filter(email="li@example.org").count(), Job.objects.filter(kind="mail").count()) == (2, 0)


def test_the_checklist_and_the_teams_tell_of_those_who_wait_for_this_track(challenge, sign_up, approve, staff):
    def told():
        pages = (staff.get(reverse(name, args=[challenge.slug])) for name in ("challenge-overview", "teams"))
        return [re.findall(r"await your approval: (\d)", page.text) for page in pages]

    sign_up()
    sign_up("Basalt", tracks=["Duplex"])
    assert told() == [["1"], ["1"]]
    approve()
    assert told() == [[], []]


def test_signing_up_is_safe_to_repeat_and_a_name_is_taken_once(event, sign_up, approve):
    assert ["Aurora has signed up" in sign_up().text for _ in range(2)] == [True, True]
    assert "has signed up already" in sign_up("ＡＵＲＯＲＡ ").text
    approve()
    assert "Aurora has signed up" in sign_up().text
    assert "has signed up already" in sign_up(members="Eve eve@example.org").text
    assert event.registrations.get().accepted_rules == "Be fair."


@pytest.mark.parametrize(
    ("fields", "refusal"),
    [
        ({"accept_rules": ""}, "required"),
        ({"rules_digest": "of earlier rules"}, "The rules changed"),
        ({"members": "Li Wei"}, "Give an email address"),
        ({"members": "Li, li@nowhere"}, "is not an email address"),
        ({"members": "Li, a@example.org, Bo, b@example.org"}, "b@example.org” is not one name"),
        ({"members": "Li, a@example.org\nBo, A@example.org"}, "among the members twice"),
    ],
)
def test_a_faulty_sign_up_is_refused(event, sign_up, fields, refusal):
    assert refusal in sign_up(**fields).text
    assert not event.registrations.exists()


def test_members_are_read_as_people_write_them():
    typed = (
        "Lee, Ann (lead) <ann@example.org>\r\n\r\n王芳，wang@example.org\nbo@example.org\tBo\n李伟（li@example.org）"
    )
    names = {"Lee, Ann (lead)": "ann", "王芳": "wang", "Bo": "bo", "李伟": "li"}
    assert read_members(typed) == [Person(name, f"{box}@example.org") for name, box in names.items()]


def test_sign_ups_are_limited_over_page_and_api_together(event, sign_up, settings):
    settings.HUMDIAL_SIGN_UP_RATE = 2
    body = {"name": "B", "affiliation": "A lab", "tracks": ["duplex"], "accept_rules": True}
    body["members"] = [{"name": "Bo", "email": "bo@example.org"}]

    def by_api(**options):
        return Client().post(reverse("api-event-sign-up", args=[event.slug]), body, "application/json", **options)

    assert [each.status_code for each in (sign_up(), by_api(), sign_up("C"), by_api())] == [200, 201, 429, 429]
    assert by_api(REMOTE_ADDR="192.0.2.1").status_code == 201
    assert [each.tracks for each in event.registrations.all()] == [["Emotion", "Duplex"], ["Duplex"]]


def test_a_closed_event_takes_nobody_and_a_private_one_is_not_found(event, sign_up, staff):
    edit_event(event, registration_open=False)
    assert ("Registration is closed" in sign_up().text, event.registrations.count()) == (True, 0)
    edit_event(event, is_public=False)
    for name in ("event-page", "api-event-page"):
        url = reverse(name, args=[event.slug])
        assert [client.get(url).status_code for client in (Client(), staff)] == [404, 200]
    assert sign_up().status_code == 404
    with pytest.raises(InputError, match="show the page"):
        edit_event(event, registration_open=True)


def test_approval_never_lets_strangers_into_a_team_that_exists(event, challenge, sign_up, approve, staff):
    sign_up("Basalt")
    sign_up()
    add_team(challenge, "aurora")
    assert "has a team named “Aurora” by now" in approve().text
    assert [(team.name, team.memberships.count()) for team in Team.objects.all()] == [("aurora", 0)]
    staff.post(reverse("registration", args=[challenge.slug, event.registrations.last().pk]))
    assert len(links_in(approve())) == 2


def test_a_list_is_imported_whole_or_not_at_all(event, challenge, staff):
    def send(text):
        file = SimpleUploadedFile("teams.csv", text.encode("gbk"))
        return staff.post(reverse("registrations", args=[challenge.slug]), {"file": file}, follow=True)

    good = "队名,姓名,邮箱,单位,赛道\n极光,王芳,wang@example.org,甲大学,Emotion；duplex\n极光,李伟,,乙大学,\n"
    assert "teams.csv:4: “Speed” is not one of" in send(good + "Basalt,Bo,,,Speed\n").text
    assert "a row of their own" in send("team,member 1,member 2\nA,Li,Bo\n").text
    assert not event.registrations.exists()
    send(good)
    assert "has signed up already" in send(good).text
    (listed,) = staff.get(reverse("api-registrations-list", args=[challenge.slug])).json()["results"]
    assert (listed["affiliation"], len(listed["members"]), listed["accepted_rules"]) == ("甲大学; 乙大学", 2, None)
    answer = staff.post(reverse("api-registrations-approve", args=[challenge.slug]), {"ids": [listed["id"]]})
    assert ([each["name"] for each in answer.json()], Team.objects.count()) == (["王芳", "李伟"], 2)


def test_nobody_of_one_event_reaches_anything_of_another(event, challenge, sign_up, approve, member, client_of):
    sign_up()
    approve()
    own = create_challenge("Rivals' track", challenge.protocol_source)
    create_event("Rivals", own)
    team, rival = client_of(member(own, "team", team=add_team(own, "Aurora"))), client_of(member(own))
    ids = {
        "entrant api-entrants-detail": event.entrants.get().pk,
        "registration api-registrations-detail api-registrations-decline": event.registrations.get().pk,
        "announcement-remove api-announcements-detail": announce(challenge, "Ours", whole_event=True).pk,
    }
    pages = "portal portal-announcements event entrants registrations api-event api-announcements-list api-outbox"
    urls = [reverse(name, args=[challenge.slug]) for name in pages.split()]
    urls += [
        reverse(name, args=[each.slug, pk])
        for names, pk in ids.items()
        for name in names.split()
        for each in (challenge, own)
    ]
    for client in (team, rival):
        statuses = {client.generic(method, url).status_code for url in urls for method in ("GET", "POST", "DELETE")}
        assert statuses <= {403, 404, 405}
    assert "Ours" not in team.get(reverse("portal", args=[own.slug])).text
    sign_up("Basalt")
    waiting = event.registrations.last().pk
    rival.post(reverse("registrations-approve", args=[own.slug]), {"chosen": waiting, "days": 30})
    assert rival.post(reverse("api-registrations-approve", args=[own.slug]), {"ids": [waiting]}).status_code == 400
    assert not Team.objects.filter(name="Basalt").exists()
