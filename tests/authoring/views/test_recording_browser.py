from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from authoring.domain.casting import cast_scripts
from authoring.domain.takes import review_take, store_take
from benchmarks.installation import wait_for
from challenge.domain.challenges import create_challenge
from challenge.protocol import read_protocol_source
from tests.fixtures.actors import approved_script, ready_actor, spoken, wav_of

# Leaves two takes waiting in the browser: one of a line 0, and then one of the actor's line.
LEAVE_UNSENT = """async (bytes) => {
    const script = document.querySelector("script[src*='authoring/recording']").src;
    const { UnsentTakes } = await import(new URL("unsent_takes.js", script));
    const [{ line, wording }] = JSON.parse(document.getElementById("cards").textContent);
    const unsent = Object.assign(new UnsentTakes(), { flush() {} });
    await unsent.open(document.getElementById("booth").dataset.owner);
    for (const each of [0, line]) {
        await unsent.add({ wav: new Uint8Array(bytes).buffer, line: each, wording });
        await new Promise((resolve) => setTimeout(resolve, 5));
    }
}"""
FAIL_LINE_0 = """const send = fetch;
window.fetch = (url, options) => options.body.get("line") === "0" ? Promise.reject() : send(url, options);"""


@pytest.mark.browser
def test_the_page_says_why_it_has_no_microphone(transactional_db, page_of):
    challenge = create_challenge("Duplex", read_protocol_source("humdial-track2"))
    approved_script(challenge)
    page = page_of(ready_actor(challenge, "Ann").user)
    cast_scripts(challenge, by=None)

    def answer_from_the_live_server(route):
        response = page.request.get(urlsplit(route.request.url).path)
        route.fulfill(response=response, headers={**response.headers, "Permissions-Policy": "microphone=()"})

    page.route("**/*", answer_from_the_live_server)
    page.goto("/c/duplex/record/")
    page.click("#open")
    expect(page.locator("[data-when=denied]")).to_be_visible()
    page.goto("http://laboratory.invalid/c/duplex/record/")
    expect(page.locator("[data-when=insecure]")).to_be_visible()
    expect(page.locator("#open")).to_be_hidden()
    page.unroute_all(behavior="ignoreErrors")


@pytest.mark.browser
def test_the_microphone_button_waits_for_its_script(transactional_db, page_of):
    challenge = create_challenge("Duplex", read_protocol_source("humdial-track2"))
    approved_script(challenge)
    page, held = page_of(ready_actor(challenge, "Ann").user), []
    cast_scripts(challenge, by=None)
    page.route("**/authoring/microphone*.js", lambda route: held.append(route))

    page.goto("/c/duplex/record/", wait_until="commit")
    wait_for(lambda: page.title() and held, what="the script's request")  # Only a call to the page runs its routes.
    expect(page.locator("#open")).to_be_disabled()
    held[0].continue_()

    expect(page.locator("#open")).to_be_enabled()


@pytest.mark.browser
def test_a_stuck_take_holds_up_no_other_and_one_that_comes_after_acceptance_is_not_due_again(transactional_db, page_of):
    challenge = create_challenge("Duplex", read_protocol_source("humdial-track2"))
    line = approved_script(challenge, "pause", ["en-user-wait"]).lines.get()
    page = page_of(ready_actor(challenge, "Ann").user)
    cast_scripts(challenge, by=None)
    page.goto("/c/duplex/record/")
    page.evaluate(LEAVE_UNSENT, list(wav_of(spoken("en-user-backchannel"))))
    review_take(store_take(line, wav_of(spoken("en-user-wait")), source="booth"), True, by=None)
    page.add_init_script(FAIL_LINE_0)

    page.reload()
    expect(page.locator("[data-when=offline]")).to_be_visible()
    page.evaluate("dispatchEvent(new Event('online'))")

    expect(page.locator("#unsent-count")).to_have_text("1")
    expect(page.locator("#recorded-count")).to_have_text("1")
