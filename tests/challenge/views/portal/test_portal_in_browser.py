import pytest
from django.urls import reverse

from challenge.domain.hand_ins import attempts_left
from challenge.models import Challenge

pytestmark = pytest.mark.browser


@pytest.fixture
def page(challenge, team, member, page_of, package):
    """The portal, with a package chosen and one attempt left."""
    Challenge.objects.update(max_attempts=1)
    page = page_of(member(challenge, "team", team=team))
    page.goto(reverse("portal", args=[challenge.slug]))
    chosen = {"name": "outputs.zip", "mimeType": "application/zip", "buffer": package().read()}
    page.get_by_label("Choose a ZIP").set_input_files(chosen)
    return page


def test_the_last_step_survives_a_lost_request_and_a_lost_answer(team, page):
    tries = []

    def unreliable(route):
        if route.request.method == "GET":
            route.continue_()
            return
        tries.append(route.request.method)
        if len(tries) == 2:
            route.fetch(max_redirects=0)
        if len(tries) <= 2:
            route.abort()
        else:
            route.continue_()

    page.route("**/portal/", unreliable)
    page.get_by_label("Channel").select_option("Right")
    page.get_by_role("button", name="Upload and check").click()
    page.wait_for_url("**/portal/submissions/*/")
    assert (tries, team.submissions.get().job.payload["options"]["channel"]) == (["POST"] * 3, "right")


def test_pieces_shrink_for_a_proxy_and_an_older_browser_is_enough(team, page):
    def limited(route):
        if len(route.request.post_data_buffer or b"") > 2**19:
            route.fulfill(status=413, body="Too large")
        else:
            route.continue_()

    page.evaluate("delete Blob.prototype.arrayBuffer; delete AbortSignal.timeout")
    page.get_by_label("Choose a ZIP").set_input_files({"name": "a.zip", "mimeType": "", "buffer": bytes(3 * 2**20)})
    page.route("**/uploads/*/", limited)
    with page.expect_response(lambda response: response.status == 413):
        page.get_by_role("button", name="Upload and check").click()
    page.wait_for_url("**/portal/submissions/*/")
    assert team.submissions.get().file_name == "a.zip"


def test_the_page_says_when_a_team_mate_took_the_last_attempt(team, page, hand_in, package):
    hand_in(package("Basalt"), check=False)
    page.get_by_role("button", name="Upload and check").click()
    page.get_by_role("alert").get_by_text("outputs.zip was refused").wait_for()
    assert (team.submissions.count(), attempts_left(team)) == (1, 0)
