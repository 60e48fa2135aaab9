"""Rating in a stock Firefox, which Playwright cannot drive.

pip install marionette_driver && HUMDIAL_TEST_FIREFOX=firefox-esr pytest -k firefox
"""

import os
import shutil

import pytest

from annotation.domain.rating.desk import scores_of
from annotation.models import Assignment
from benchmarks.installation import free_port, wait_for
from challenge.accounts.links import issue_link
from tests.fixtures.studies import D2, D3, add_rater, make_study

pytestmark = pytest.mark.optin
ENTER = "\ue006"


@pytest.fixture
def firefox(tmp_path):
    program = shutil.which(os.environ.get("HUMDIAL_TEST_FIREFOX", ""))
    if not program:
        pytest.skip("HUMDIAL_TEST_FIREFOX names no program")
    from marionette_driver.marionette import Marionette

    browser = Marionette(bin=program, port=free_port(), headless=True, gecko_log=str(tmp_path / "firefox.log"))
    browser.start_session()
    yield browser
    browser.cleanup()


def test_rating_by_keyboard_works_in_firefox_and_seeking_does_not_count(live_server, firefox):
    def shown(selector):
        return wait_for(lambda: firefox.find_elements("css selector", selector), what=selector)[0]

    def press(keys):
        firefox.actions.sequence("key", "keyboard").send_keys(keys).perform()

    rater = add_rater(make_study(seconds=1.5, refuse_hasty_ratings=True))
    firefox.navigate(live_server.url + issue_link(rater.user.memberships.get(), by=None))
    tokens = []
    for numbers in ("42", "15"):
        shown("#player[data-state=ready]")
        tokens.append(shown("#rating").get_attribute("data-clip"))
        press(" ")
        shown("#rating[data-phase=answering]")
        press(numbers + ENTER)
        shown("#save-status[data-status=saved]")
    assert [scores_of(Assignment.objects.get(token=token)) for token in tokens] == [{D2: 4, D3: 2}, {D2: 1, D3: 5}]

    shown("#player[data-state=ready]")
    firefox.execute_script("document.querySelector('#player audio').currentTime = 1.2")
    press(" ")
    shown("#hint [data-when=skipped]:not([hidden])")
    assert not shown(".level input").is_enabled()
