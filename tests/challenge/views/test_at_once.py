"""Requests that arrive at the same moment, each on its own connection."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection
from django.urls import reverse

from tests.fixtures.forms import hidden_inputs

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.postgresql]


def post_together(url, clients, forms):
    start = Barrier(len(forms))

    def post(client, form):
        start.wait()
        try:
            return client.post(url, form)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(forms)) as pool:
        return list(pool.map(post, clients, forms))


def test_of_several_settings_forms_exactly_one_is_saved(challenge, member, client_of):
    url, clients = reverse("settings", args=[challenge.slug]), [client_of(member(challenge)) for _ in range(4)]
    opened = {**hidden_inputs(clients[0].get(url)), "name": challenge.name, "deadline_zone": challenge.deadline_zone}
    answers = post_together(url, clients, [{**opened, "max_attempts": 10 + number} for number in range(4)])
    challenge.refresh_from_db()
    assert [10 + number for number, answer in enumerate(answers) if answer.status_code == 302] == [
        challenge.max_attempts
    ]


def test_a_double_click_invites_one_member(challenge, member, client_of):
    user, url = member(challenge), reverse("members", args=[challenge.slug])
    clients = [client_of(user) for _ in range(4)]
    form = {**hidden_inputs(clients[0].get(url)), "name": "Ann", "role": "auditor", "days": 30}
    answers = post_together(url, clients, [form] * 4)
    assert len({answer.text.split("/enter/")[1].split("/")[0] for answer in answers}) == 1
    assert challenge.memberships.filter(role="auditor").count() == 1


def test_a_test_set_that_is_handed_in_again_leads_to_the_first_import(challenge, organizing, zipped, track1_corpus):
    content = zipped(track1_corpus / "testset").read()
    uploads = reverse("api-uploads-list", args=[challenge.slug])
    upload = organizing.post(uploads, {"name": "testset.zip", "size": len(content), "fingerprint": "a"}).json()["id"]
    organizing.patch(f"{uploads}{upload}/", content, "application/offset+octet-stream", headers={"Upload-Offset": "0"})
    page, api = (reverse(name, args=[challenge.slug]) for name in ("testset", "api-testset-list"))
    first, again = (organizing.post(page, {"upload": upload}).url for _ in range(2))
    assert first == again
    assert organizing.post(api, {"upload": upload}).json()["id"] == challenge.jobs.get().pk
