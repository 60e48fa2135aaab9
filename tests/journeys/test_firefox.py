"""Rating and recording in a stock Firefox, which Playwright cannot drive.

pip install marionette_driver && HUMDIAL_TEST_FIREFOX=firefox-esr pytest -k firefox

MUSHRA and recording use Web Audio, which Firefox starts only with a sound device. PulseAudio's null sink will do.
"""

import os
import shutil
import time

import numpy as np
import pytest
import soundfile

from annotation.domain.rating.desk import scores_of
from annotation.models import Assignment
from authoring.domain.casting import cast_scripts
from authoring.domain.takes import open_take
from benchmarks.installation import free_port, wait_for
from challenge.accounts.links import issue_link
from challenge.domain.challenges import create_challenge
from challenge.protocol import read_protocol_source
from tests.fixtures.actors import approved_script, ready_actor
from tests.fixtures.studies import D2, D3, add_rater, make_study
from tests.fixtures.trials import make_comparison

pytestmark = pytest.mark.optin
ENTER, RIGHT, HOME, PAGE_UP = "\ue006", "\ue014", "\ue011", "\ue00e"
TONE_HZ = 440
FAKE_MICROPHONE = {
    "media.navigator.streams.fake": True,
    "media.navigator.permission.disabled": True,
    "media.navigator.audio.fake_frequency": TONE_HZ,
}


class Firefox:
    def __init__(self, marionette, site):
        self.marionette, self.site = marionette, site

    def sign_in(self, user):
        self.marionette.navigate(self.site + issue_link(user.memberships.get(), by=None))

    def shown(self, selector):
        return wait_for(lambda: self.marionette.find_elements("css selector", selector), what=selector)[0]

    def press(self, keys):
        self.marionette.actions.sequence("key", "keyboard").send_keys(keys).perform()

    def save(self, keys):
        """Answers the clip on show, and returns its assignment."""
        token = self.shown("#rating").get_attribute("data-clip")
        self.press(keys + ENTER)
        self.shown("#save-status[data-status=saved]")
        return Assignment.objects.get(token=token)


@pytest.fixture
def firefox(tmp_path, live_server):
    program = shutil.which(os.environ.get("HUMDIAL_TEST_FIREFOX", ""))
    if not program:
        pytest.skip("HUMDIAL_TEST_FIREFOX names no program")
    from marionette_driver.marionette import Marionette

    log = str(tmp_path / "firefox.log")
    browser = Marionette(bin=program, port=free_port(), headless=True, gecko_log=log, prefs=FAKE_MICROPHONE)
    browser.start_session()
    yield Firefox(browser, live_server.url)
    browser.cleanup()


def test_rating_by_keyboard_works_and_seeking_does_not_count(firefox):
    firefox.sign_in(add_rater(make_study(seconds=1.5, refuse_hasty_ratings=True)).user)
    for numbers, scores in (("42", {D2: 4, D3: 2}), ("15", {D2: 1, D3: 5})):
        firefox.shown("#player[data-state=ready]")
        firefox.press(" ")
        firefox.shown("#rating[data-phase=answering]")
        assert scores_of(firefox.save(numbers)) == scores

    firefox.shown("#player[data-state=ready]")
    firefox.marionette.execute_script("document.querySelector('#player audio').currentTime = 1.2")
    firefox.press(" ")
    firefox.shown("#hint [data-when=skipped]:not([hidden])")
    assert not firefox.shown(".level input").is_enabled()


def test_a_pair_plays_in_turn_and_takes_a_preference(firefox):
    firefox.sign_in(add_rater(make_comparison(seconds=1.2, refuse_hasty_ratings=True)).user)
    for key, second_is_better in (("1", -1), ("3", 1)):
        firefox.shown(".side:has([data-state=ready]) + .side [data-state=ready]")
        firefox.press(" ")
        firefox.shown("#rating[data-phase=answering]")
        assert scores_of(firefox.save(key)) == {D3: second_is_better}


def test_mushra_switches_between_clips_and_takes_their_scores(firefox):
    firefox.sign_in(add_rater(make_comparison("mushra", teams=2, seconds=2.5)).user)
    firefox.shown("#player[data-state=ready]")
    firefox.press("l0")
    firefox.shown(".open-reference .side-heard:not([hidden])")
    for clip in "12345":
        firefox.press(clip + HOME + PAGE_UP * int(clip))
        firefox.shown(f".grade:nth-child({clip} of .grade) .side-heard:not([hidden])")
    firefox.shown("#rating[data-phase=answering]")
    assert scores_of(firefox.save("")) == {D3: [10, 20, 30, 40, 50]}


def test_an_actor_records_what_the_microphone_gives(firefox):
    challenge = create_challenge("Duplex", read_protocol_source("humdial-track2"))
    script = approved_script(challenge)
    actor = ready_actor(challenge, "Ann")
    cast_scripts(challenge, by=None)
    firefox.sign_in(actor.user)
    firefox.shown("#open:enabled").click()
    firefox.shown("[data-when=open]:not([hidden])")
    for _card in ("microphone check", "first line"):
        firefox.press(" ")
        firefox.shown("[data-when=speaking]:not([hidden])")
        time.sleep(2)
        firefox.press(" ")
        firefox.shown("[data-when=retake]:not([hidden])")
        firefox.shown("[data-when=sending][hidden]")
        firefox.press(RIGHT)

    take = script.lines.first().takes.get()
    with open_take(take) as file:
        samples, rate = soundfile.read(file)
    assert take.seconds > 1.5
    assert np.abs(np.fft.rfft(samples)).argmax() * rate / len(samples) == pytest.approx(TONE_HZ, abs=5)
    assert [take.settings[name] for name in ("autoGainControl", "echoCancellation", "noiseSuppression")] == [False] * 3
