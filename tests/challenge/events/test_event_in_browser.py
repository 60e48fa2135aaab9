import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from challenge.domain.teams import add_team
from tests.fixtures.browser import serious_accessibility_findings


def inspect(page, name):
    """For the pages that only a form leads to. HUMDIAL_TEST_SCREENSHOTS names a folder for their pictures."""
    if folder := os.environ.get("HUMDIAL_TEST_SCREENSHOTS"):
        page.screenshot(path=Path(folder, "events", f"{name}.png"), full_page=True)
    assert serious_accessibility_findings(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


@pytest.mark.browser
def test_from_two_challenges_to_a_team_in_both(transactional_db, challenge, other_challenge, administrator, page_of):
    for each in (challenge, other_challenge):
        add_team(each, "Baseline")
    page = page_of(administrator)
    page.goto(f"/c/{challenge.slug}/settings/event/")
    page.get_by_label("Name of the event").fill("HumDial 2027")
    page.get_by_label("Track", exact=True).fill("Emotion")
    page.get_by_role("button", name="Make the event").click()
    page.get_by_label("Rules").fill("One system for each team.")
    page.get_by_label("Show the public page").check()
    page.get_by_label("Teams can sign up").check()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    page.goto(f"/c/{other_challenge.slug}/settings/event/")
    page.get_by_label("Track to join as").fill("Duplex")
    page.get_by_role("button", name="Show what would change").click()
    expect(page.get_by_role("rowheader", name="Baseline")).to_be_visible()
    inspect(page, "preview")
    page.get_by_role("button", name="Put it into the event").click()

    team = page_of(language="zh", phone=True)
    team.goto(page.get_by_label("Address of the page").input_value())
    team.get_by_role("link", name="为队伍报名").click()
    for label, text in {"队名": "极光", "单位": "甲大学", "成员": "王芳，wang@example.org"}.items():
        team.get_by_label(label).fill(text)
    for label in ("Emotion", "Duplex", "我们接受上述规则"):
        team.get_by_label(label).check()
    team.get_by_role("button", name="报名").click()
    expect(team.get_by_role("heading", name="极光 已报名")).to_be_visible()
    inspect(team, "signed-up")

    page.get_by_role("link", name="Registrations").click()
    page.get_by_role("button", name="Approve all").click()
    link = page.get_by_label("王芳, 极光").input_value()
    inspect(page, "links")
    team.goto(link)
    team.get_by_role("button", name="菜单").click()
    team.get_by_role("link", name="Autumn round").click()
    team.wait_for_url(f"**/c/{other_challenge.slug}/portal/")
    expect(team.get_by_role("heading", name="极光")).to_be_visible()
