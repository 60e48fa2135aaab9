from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from authoring.domain.casting import cast_scripts
from challenge.domain.challenges import create_challenge
from challenge.protocol import read_protocol_source
from tests.fixtures.actors import approved_script, ready_actor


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
