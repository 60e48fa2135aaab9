"""The pages of side-by-side tests in Chromium."""

import io
import json
import re

import numpy as np
import pyloudnorm
import pytest
import soundfile
from django.urls import reverse
from playwright.sync_api import expect

from annotation.domain.rating.desk import scores_of
from annotation.domain.trials.answers import counting_answers
from annotation.models import Assignment
from benchmarks.harness.rating_page import answer, clip_on_show, pass_steps
from challenge.models import Response
from tests.fixtures.browser import serious_accessibility_findings
from tests.fixtures.studies import D3, add_rater, stored, tone
from tests.fixtures.trials import make_comparison, systems_shown

pytestmark = pytest.mark.browser

# Renders 1 s of three recordings that are the same tone at three levels, with a change at each of the given times.
RENDER = """async (script) => {
    const { Switchboard } = await import(script);
    const context = new OfflineAudioContext(1, 48000, 48000);
    const buffers = [0.2, 0.5, 0.8].map((level) => {
        const buffer = context.createBuffer(1, 96000, 48000);
        buffer.getChannelData(0).forEach((_, frame, all) => (all[frame] = level * Math.cos(frame / 50)));
        return buffer;
    });
    const board = new Switchboard(context, buffers);
    const loop = () => board.setPassage(0.1, 0.3, true);
    const changes = [[0.2, () => board.play(2)], [0.204, () => board.play(1)], [0.5, loop]];
    for (const [time, change] of changes) context.suspend(time).then(() => (change(), context.resume()));
    board.play(0);
    return Array.from((await context.startRendering()).getChannelData(0));
}"""


def hear_pair(page):
    page.wait_for_function("() => document.querySelectorAll('.player[data-state=ready]').length === 2")
    page.keyboard.press("Space")
    page.wait_for_selector("#rating[data-phase=answering]")


def test_nothing_that_reaches_a_rater_tells_which_side_is_whose(page_of):
    study = make_comparison(teams=2, items=5, design={"dimensions": ["overall"]}, refuse_hasty_ratings=True)
    recordings = {"Aurora": tone(0.45, 300, 48_000, 0.8), "Basalt": tone(0.41, 400, 22_050, 0.01, "Basalt")}
    for name, wav in recordings.items():
        content = {"replies": ["I am listening.", f"{' ' * len(name) * (name == 'Basalt')}This is {name} speaking."]}
        Response.objects.filter(team__name=name).update(audio={"reply": stored(wav)}, content=content)
    page = page_of(add_rater(study).user)
    received = []
    page.on("response", lambda response: received.append(response))
    page.goto(reverse("rate", args=[study.challenge.slug]))
    screens = set()
    while token := clip_on_show(page):
        page.keyboard.press("3")
        expect(page.locator(".level :checked")).to_have_count(0)
        hear_pair(page)
        screens.add(
            page.locator("#reply").evaluate(
                "reply => [...reply.querySelectorAll('.reply-text')].map(p => p.textContent).join('|')"
            )
        )
        answer(page, 3)
        page.wait_for_selector("#save-status[data-status=saved]")
        assert scores_of(Assignment.objects.get(token=token)) == {"overall": 1}
    assert screens == {"This is ▒▒▒ speaking.|This is ▒▒▒ speaking."}

    served = [each for each in received if each.url.startswith("http")]
    # Chromium keeps no copy of what a script has read as a file, so the audio is asked for again.
    bodies = {each: (page.request.get(each.url) if "/audio/" in each.url else each).body() for each in served}
    everything = b"".join(f"{each.url} {each.all_headers()}".encode() + bodies[each] for each in served).lower()
    hashes = [response.audio["reply"]["sha256"][:16] for response in Response.objects.all()]
    assert [secret for secret in ["aurora", "basalt", "en-dialogue", *hashes] if secret.encode() in everything] == []

    # But for its token and the number of its dialogue, every trial is told to the page in the same words.
    cards = [card for each in served if each.request.method == "POST" for card in each.json()["clips"]]
    assert len({re.sub(r"(Opening|Trouble) \d", "", json.dumps(card).replace(card["id"], "")) for card in cards}) == 1

    sides = [each for each in served if "/audio/side-" in each.url]
    assert len({each.url for each in sides}) == 10
    assert len({str(sorted(pair for pair in each.headers.items() if pair[0] != "date")) for each in sides}) == 1
    assert len({(bodies[each][:44], len(bodies[each])) for each in sides}) == 1
    heard_first = []
    for each in sides:
        samples, rate = soundfile.read(io.BytesIO(bodies[each]))
        assert pyloudnorm.Meter(rate).integrated_loudness(np.trim_zeros(samples)) == pytest.approx(-23, abs=0.2)
        token, place = re.search(r"/clips/([0-9a-f]{24})/audio/side-([01])/$", each.url).groups()
        # The pitch is the reply itself. It shows that the stored order is the one that was heard.
        team = {300: "Aurora", 400: "Basalt"}[round(np.abs(np.fft.rfft(samples)).argmax() * rate / len(samples), -1)]
        assert systems_shown(Assignment.objects.get(token=token))[int(place)] == team
        heard_first += [team] * (place == "0")
    assert sorted(heard_first.count(team) for team in recordings) == [2, 3]


def test_cmos_on_a_phone_in_chinese_from_the_instructions_through_an_outage_to_a_correction(page_of):
    study = make_comparison("cmos", teams=2, items=2, languages=["zh"], show_instructions=True)
    page = page_of(add_rater(study, "zh").user, phone=True)
    page.goto(reverse("rate", args=[study.challenge.slug]))
    expect(page.locator(".facts")).to_contain_text("B 好得多")
    pass_steps(page)
    token = clip_on_show(page)
    expect(page.locator(".turn-text")).to_have_count(3)
    page.locator(".player-toggle").last.tap()
    expect(page.locator(".side-heard").last).to_be_visible()
    expect(page.locator(".level input").first).to_be_disabled()
    page.locator(".player-toggle").first.tap()
    page.tap(f"[name={D3}][value='-2']")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert serious_accessibility_findings(page) == []

    page.route("**/rating/", lambda route: route.abort())
    page.tap("#submit")
    page.wait_for_selector("#save-status[data-status=offline]")
    page.unroute("**/rating/")
    page.reload()
    page.tap("#correct")
    expect(page.locator(f"[name={D3}][value='-2']")).to_be_checked()
    page.tap(f"[name={D3}][value='3']")
    page.tap("#submit")
    expect(page.locator("#correction-badge")).to_be_hidden()
    page.wait_for_selector("#save-status[data-status=saved]")
    [given] = counting_answers(study)
    assert (list(given.systems), given.scores) == (systems_shown(Assignment.objects.get(token=token)), (3,))


def test_mushra_by_keyboard_switches_in_step_and_without_a_click(page_of):
    study = make_comparison("mushra", teams=1, items=1, seconds=0.43)
    page = page_of(add_rater(study).user)
    sizes = []
    page.on(
        "response",
        lambda each: re.search("/audio/(side|ref)", each.url) and sizes.append(each.headers["content-length"]),
    )
    page.goto(reverse("rate", args=[study.challenge.slug]))
    token = clip_on_show(page)
    page.wait_for_selector("#player[data-state=ready]")
    page.keyboard.press("l")
    for clip, keys in enumerate([["End"], ["Home"], ["PageUp"], ["ArrowLeft", "ArrowLeft"]]):
        page.keyboard.press(str(clip + 1))
        expect(page.locator(".grade .side-heard").nth(clip)).to_be_visible()
        for key in keys:
            page.keyboard.press(key)
    page.keyboard.press("Enter")
    expect(page.locator("#hint")).to_contain_text("First hear everything", use_inner_text=True)
    page.keyboard.press("0")
    page.wait_for_selector("#rating[data-phase=answering]")
    assert serious_accessibility_findings(page) == []
    page.keyboard.press("Enter")
    page.wait_for_selector("#save-status[data-status=saved]")
    assert scores_of(Assignment.objects.get(token=token)) == {D3: [100, 0, 60, 48]}
    assert (len(sizes), len(set(sizes))) == (5, 1)

    script = page.locator("script[src*='rating/page']").get_attribute("src").rpartition("/")[0] + "/switchboard.js"
    sound = np.array(page.evaluate(RENDER, script))
    assert np.abs(np.diff(sound)).max() < 0.8 / 50 * 1.2  # no step is much steeper than the loudest tone's own
    began = round(0.03 * 48_000)
    tone_in_step = np.cos((np.arange(48_000) - began) / 50)
    assert sound[4000:9000] == pytest.approx(0.2 * tone_in_step[4000:9000], abs=1e-4)
    assert sound[13_000:24_000] == pytest.approx(0.5 * tone_in_step[13_000:24_000], abs=1e-4)
    assert sound[27_000:37_000] == pytest.approx(sound[36_600:46_600], abs=1e-4)  # the passage lasts 9,600 frames
    assert np.abs(sound[27_000:37_000]).max() == pytest.approx(0.5, abs=0.01)
