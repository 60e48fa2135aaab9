"""Working the rater's pages in a browser, by keyboard."""

import io

import numpy as np
import soundfile

_FAST = """() => {
    if (!window.isFast) document.addEventListener("ratechange", (event) => event.stopPropagation(), true);
    window.isFast = true;
    document.querySelector("#player audio").playbackRate = 8;
}"""


def count_beeps(channel):
    loud = np.abs(channel[: len(channel) // 480 * 480]).reshape(-1, 480).max(axis=1) > 0.01
    return int(np.sum(loud[1:] & ~loud[:-1]) + loud[0])


def pass_steps(page):
    """Go through whatever comes before rating. The headphone check is passed by counting the beeps in its sound."""
    while page.locator("[name=step]").count():
        step = page.locator("[name=step]").input_value()
        if step == "consent":
            page.check("[name=agreed]")
        elif step == "profile":
            for name in ("education", "experience", "proficiency"):
                page.locator(f"[name={name}]").first.check()
        elif step == "headphones":
            wav = page.request.get(page.locator("audio").get_attribute("src")).body()
            left, right = soundfile.read(io.BytesIO(wav))[0].T
            page.check(f"[name=left][value='{count_beeps(left)}']")
            page.check(f"[name=right][value='{count_beeps(right)}']")
        with page.expect_navigation():
            page.click(".onboarding button")


def clip_on_show(page):
    """The token of the assignment on show, or None once the page says that there is nothing to rate."""
    page.wait_for_selector(
        "#workspace:visible, #panels > :not([data-when=loading], [data-when=offline]):visible", strict=False
    )
    return page.locator("#rating").get_attribute("data-clip") or None


def listen(page, fast=False):
    """`fast` plays at eight times the speed, for a study that does not refuse hasty ratings."""
    if page.locator("#rating").get_attribute("data-phase") == "listening":
        page.wait_for_selector("#player[data-state=ready]")
        if fast:
            page.evaluate(_FAST)
        page.keyboard.press("Space")
        page.wait_for_selector("#rating[data-phase=answering]")


def answer(page, *numbers):
    page.keyboard.type("".join(map(str, numbers)))
    page.keyboard.press("Enter")


def rate_clip(page, *numbers, fast=False):
    """Hear the clip on show, give one number for each question, and wait for "Saved". Returns the clip's token."""
    token = clip_on_show(page)
    listen(page, fast)
    answer(page, *numbers)
    page.wait_for_selector("#save-status[data-status=saved]")
    return token
