import pytest
from playwright.sync_api import expect

from tests.fixtures.browser import serious_accessibility_findings

pytestmark = pytest.mark.browser


def test_an_organizer_goes_from_the_heat_map_to_a_failure_listens_compares_and_overrules(
    transactional_db, measured, member, page_of
):
    page = page_of(member(measured))
    page.goto("/c/duplex/duplex/")
    page.get_by_role("row", name="Stubborn").first.get_by_role("link").first.click()
    page.get_by_role("link", name="0001_0001").click()
    with page.expect_navigation():
        page.get_by_label("Compare with another team").select_option(label="Attentive")
    player = page.locator("[data-timeline]").first

    def now():
        return player.locator("audio").evaluate("audio => audio.currentTime")

    word = player.locator(".lane-user span", has_text="long")
    word.click()
    start = float(word.get_attribute("data-start"))
    expect(word).to_have_class("spoken")
    canvas, playhead = (player.locator(each).bounding_box() for each in (".timeline-canvas", "[data-playhead]"))
    seconds = float(player.get_attribute("data-seconds"))
    assert (playhead["x"] - canvas["x"]) / canvas["width"] == pytest.approx(start / seconds, abs=0.005)

    player.get_by_role("radio", name="Attentive").check()
    assert now() == pytest.approx(start, abs=0.01)
    page.locator("main").focus()
    page.keyboard.press("ArrowLeft")
    assert now() == pytest.approx(start - 1, abs=0.01)
    page.keyboard.press("Space")
    expect(player.locator("[data-clock]")).not_to_have_text(f"{start - 1:.1f}", timeout=30_000)
    page.keyboard.press("Space")
    assert now() > start - 1

    finding = page.locator(".finding").first
    finding.get_by_text("Confirm or overrule").click()
    assert serious_accessibility_findings(page) == []
    finding.get_by_label("Responds").check()
    finding.get_by_label("Reason").press_sequentially("It does answer.")
    finding.get_by_role("button", name="Save the label").click()
    expect(finding.locator(".counts")).to_contain_text("It does answer.")
    expect(finding.locator("header .badge")).to_have_text("Success")
