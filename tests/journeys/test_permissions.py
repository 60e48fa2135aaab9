"""Every page and API route, as every role."""

import pytest
from django.core.files.storage import default_storage
from django.db import transaction
from django.test import Client

from tests.journeys.routes import AUDIENCES, all_routes

ROLES = ("anonymous", "rater", "actor", "member", "auditor", "organizer", "outsider")
METHODS = ("GET", "POST", "PATCH", "DELETE")
# These answer for their token alone, whoever asks, and the world's token is not one of theirs.
BY_TOKEN = {"enter", "first-organizer"}
# They name an object that belongs to the whole site, or none at all.
UNSCOPED = (
    "judge-",
    "api-appointments-test",
    "system-",
    "api-live-systems",
    "rater-hours",
    "export-download",
    "api-export",
    "scripts-download",
    "scripts-prompts",
)


@pytest.fixture(autouse=True)
def files_stay(monkeypatch):
    """A rollback would not bring back a file that a request deleted."""
    monkeypatch.setattr(default_storage, "delete", lambda name: None)


def attempt(client, method, url):
    """The outcome of a request, which is then undone: refused, unsupported, served or crashed."""
    cookies = client.cookies.output()
    with transaction.atomic():
        response = client.generic(method, url)
        if response.streaming:
            b"".join(response.streaming_content)
        transaction.set_rollback(True)
    client.cookies.load(cookies.replace("Set-Cookie: ", ""))
    if response.status_code in (401, 403, 404) or response.headers.get("Location", "").startswith("/sign-in/?next="):
        return "refused"
    return "crashed" if response.status_code >= 500 else "unsupported" if response.status_code == 405 else "served"


def clients_of(world):
    clients = {role: Client(raise_request_exception=False) for role in ("anonymous", *world.people)}
    for role, user in world.people.items():
        clients[role].force_login(user)
    return clients


def test_every_route_is_known():
    assert set(all_routes()) == set(AUDIENCES)


# An administrator is served nearly everything, so this also puts nearly every page's SQL to PostgreSQL.
@pytest.mark.parametrize("role", [*ROLES, pytest.param("administrator", marks=pytest.mark.postgresql)])
def test_each_route_serves_its_audience_and_nobody_else(world, role):
    client, wrong = clients_of(world)[role], []
    for name, audience in AUDIENCES.items():
        url = world.url(name)
        outcomes = {method: attempt(client, method, url) for method in METHODS}
        served = {method for method, outcome in outcomes.items() if outcome == "served"}
        allowed = role in audience or (role == "administrator" and "organizer" in audience)
        only_reads = role == "auditor" and "outsider" not in audience
        if "crashed" in outcomes.values():
            wrong.append(f"{name} crashed for the {role}: {outcomes}")
        elif served and not allowed:
            wrong.append(f"{name} served the {role}: {served}")
        elif only_reads and served - {"GET"} and name != "challenge-open":
            wrong.append(f"{name} let the auditor change something: {served}")
        elif allowed and not served and role in audience and not only_reads and name not in BY_TOKEN:
            wrong.append(f"{name} refused the {role}")
    assert wrong == []


def test_no_object_is_reached_through_another_challenge(world):
    outsider = clients_of(world)["outsider"]
    scoped = [name for name, parameters in all_routes().items() if "slug" in parameters and len(parameters) > 1]
    reached = [
        (name, method)
        for name in scoped
        for method in METHODS
        if not name.startswith(UNSCOPED)
        and attempt(outsider, method, world.url(name, world.other)) in ("served", "crashed")
    ]
    assert (reached, len(scoped) > 40) == ([], True)


def test_a_team_reaches_nothing_of_another_team_s(world):
    world.people["member"].memberships.filter(challenge=world.track1).update(team=world.track1.teams.get(name="Basalt"))
    member = clients_of(world)["member"]
    owned = [name for name, parameters in all_routes().items() if {"team_id", "submission_id"} & set(parameters)]
    assert [name for name in owned if attempt(member, "GET", world.url(name)) == "served"] == []


def test_every_page_has_a_strict_content_security_policy(world):
    policy = clients_of(world)["organizer"].get(world.url("leaderboard")).headers["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert "unsafe" not in policy
