"""A misspelt option in a protocol is named wherever organizers read its results."""

import os

import pytest
from django.urls import reverse

from challenge.protocol import read_protocol_source
from tests.fixtures.studies import make_challenge

SOUND = read_protocol_source("humdial-track2")
MISSPELT = SOUND.replace("component =", "componnet =", 1)


def test_pages_and_the_api_name_an_unknown_option(db, member, client_of):
    for source in (MISSPELT, SOUND):
        challenge = make_challenge(source)
        client, api = client_of(member(challenge)), f"/api/v1/challenges/{challenge.slug}/"
        for name in ("challenge-overview", "protocol", "leaderboard", "releases"):
            assert ("componnet" in client.get(reverse(name, args=[challenge.slug])).text) == (source == MISSPELT), name
        for url in (api, f"{api}leaderboard/"):
            assert ("componnet" in str(client.get(url).json()["protocol_warnings"])) == (source == MISSPELT), url


@pytest.mark.browser
@pytest.mark.parametrize(("language", "phone"), [("en", False), ("zh", True)])
def test_an_edit_that_brings_a_warning_is_previewed(db, member, page_of, language, phone):
    challenge = make_challenge(SOUND)
    page = page_of(member(challenge), language=language, phone=phone)
    page.goto(reverse("protocol-edit", args=[challenge.slug]))
    page.fill("[name=source]", MISSPELT)
    page.click("main form .primary")
    page.wait_for_selector("[name=confirmed]")
    assert "componnet" in page.locator("main [role=status]").first.inner_text()
    page.fill("[name=reason]", "A typo.")
    page.click("[name=confirmed]")
    page.wait_for_url("**/protocol/")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    if folder := os.environ.get("HUMDIAL_TEST_SCREENSHOTS"):
        page.screenshot(path=f"{folder}/protocol-warning-{language}.png")
