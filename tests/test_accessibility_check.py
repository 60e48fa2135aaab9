"""Browser tests expect axe to find nothing, so it must be able to find something."""

import pytest

from tests.fixtures.browser import serious_accessibility_findings


@pytest.mark.browser
def test_serious_faults_are_found_on_the_first_page_and_on_later_ones(new_page):
    page, found = new_page(None), []
    for body in ("<button></button>", "<p style='color: silver'>Pale</p>", "<h3>Outside any landmark</h3>"):
        page.goto(f"data:text/html,<html lang=en><title>A page</title>{body}")
        found.append([finding.partition(":")[0] for finding in serious_accessibility_findings(page)])
    assert found == [["button-name"], ["color-contrast"], []]
