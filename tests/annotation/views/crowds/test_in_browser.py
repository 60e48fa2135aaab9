from urllib.parse import urlsplit

import pytest
from django.urls import reverse

from annotation.models import Assignment
from benchmarks.harness.rating_page import answer, clip_on_show, listen, pass_steps
from tests.fixtures.browser import serious_accessibility_findings
from tests.fixtures.crowds import answers, make_crowd
from tests.fixtures.studies import make_study


@pytest.mark.browser
def test_a_newcomer_goes_from_the_link_to_their_code_and_on_to_the_platform(transactional_db, live_server, page_of):
    steps = dict.fromkeys(["ask_consent", "ask_background", "check_headphones", "show_instructions"], True)
    crowd = make_crowd(make_study(seconds=1.2, **steps), batch_clips=2)
    link, page = reverse("crowd-join", args=[crowd.token]) + "?PROLIFIC_PID=ann1", page_of(phone=True)
    page.goto(link)
    page.get_by_role("button", name="Take part").click()
    page.wait_for_selector("[name=agreed]")
    pass_steps(page)
    for number in range(4):
        token = clip_on_show(page)
        listen(page, fast=True)
        answer(page, *answers(Assignment.objects.get(token=token)).values())
        if number == 2:
            page.wait_for_selector("#save-status[data-status=saved]")
            page.goto(link)
    assert page.get_by_role("textbox", name="Your code").input_value() == "DONE"
    assert serious_accessibility_findings(page) == []

    # The same server under another name is another site. Coming back ends in a form, after which the policy is strict.
    platform = f"http://127.0.0.1:{urlsplit(live_server.url).port}/health/?cc="
    assert not platform.startswith(live_server.url)
    make_crowd(crowd.study, completed_url=platform + "{code}")
    page.context.clear_cookies(name="sessionid")
    page.goto(link)
    page.get_by_role("button", name="Continue").click()
    page.wait_for_url(platform + "DONE")
