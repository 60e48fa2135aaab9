import pytest
from django.test import Client
from django.urls import reverse
from django.views.defaults import server_error

from challenge.ui.icons import ICONS
from humdial.menu import MENU
from tests.fixtures.browser import serious_accessibility_findings


def test_every_tab_names_an_icon_that_exists():
    assert {tab.icon for tabs in MENU.values() for tab in tabs} <= set(ICONS)


def test_only_a_simulated_challenge_carries_the_banner(challenge, organizing):
    url = reverse("teams", args=[challenge.slug])
    assert "Simulated data" not in organizing.get(url).text
    challenge.simulated = True
    challenge.save()
    assert "Simulated data" in organizing.get(url).text


def test_refusals_and_failures_get_pages_of_our_own(organizing, rf):
    assert "no such page" in organizing.get("/nowhere/").text
    assert "Your role" in organizing.get(reverse("challenge-create")).text
    assert "out of date" in Client(enforce_csrf_checks=True).post(reverse("sign-in")).text
    assert "HUMDIAL_URL" in Client().get("/", headers={"host": "elsewhere.example"}).text
    assert "on our side" in server_error(rf.get("/")).text


@pytest.mark.browser
def test_on_a_phone_the_menu_folds_nothing_overflows_and_the_language_switches(track1, member, page_of):
    team = track1.teams.last()
    page = page_of(member(track1), phone=True, dark=True)
    page.goto(reverse("team", args=[track1.slug, team.pk]))
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert serious_accessibility_findings(page) == []
    assert not page.get_by_role("link", name="Audit log").is_visible()
    page.get_by_role("button", name="Menu").click()
    page.get_by_role("link", name="Audit log").click()
    page.get_by_role("button", name="中文").click()
    page.get_by_role("heading", name="审计日志").wait_for()
