import re

import pytest
from django.core import serializers
from django.test import Client
from django.urls import reverse

from challenge.accounts.links import issue_link
from challenge.accounts.members import add_member
from challenge.models import Receipt, SignInLink
from tests.fixtures.forms import hidden_inputs


@pytest.fixture
def members(challenge):
    return reverse("members", args=[challenge.slug])


def link_in(response):
    return re.search(r"/enter/[\w-]+/", response.text)[0]


def test_an_invitation_that_is_sent_again_shows_the_same_link_and_adds_nobody(challenge, organizing, members):
    form = {**hidden_inputs(organizing.get(members)), "name": "Ann", "role": "auditor", "days": 30}
    first, again = (link_in(organizing.post(members, form)) for _ in range(2))
    assert first == again
    assert challenge.memberships.filter(role="auditor").count() == 1
    assert Client().get(first).status_code == 302
    assert first.split("/")[2] not in serializers.serialize("json", [*Receipt.objects.all(), *SignInLink.objects.all()])


def test_a_reload_keeps_a_new_link_and_only_a_fresh_form_replaces_it(challenge, organizing, members):
    url = reverse("member-link", args=[challenge.slug, add_member(challenge, "Ann", "auditor", by=None).pk])
    form = hidden_inputs(organizing.get(members))
    first = link_in(organizing.post(url, form))
    assert link_in(organizing.post(url, form)) == first
    assert Client().get(first).status_code == 302

    second = link_in(organizing.post(url, hidden_inputs(organizing.get(members))))
    assert "no longer works. Nothing was changed." in organizing.post(url, form, follow=True).text
    assert [Client().get(path).status_code for path in (first, second)] == [403, 302]


def test_a_reload_makes_no_second_token(administrator, client_of):
    client, url = client_of(administrator), reverse("tokens")
    form = {**hidden_inputs(client.get(url)), "name": "Script", "days": 5}
    assert len({client.post(url, form).context["secret"] for _ in range(2)}) == 1
    assert administrator.api_tokens.count() == 1


def test_opening_ones_link_in_a_second_tab_leaves_the_first_tabs_forms_working(challenge, members):
    path = issue_link(add_member(challenge, "Ann", "organizer", by=None), by=None)
    browser = Client(enforce_csrf_checks=True)
    browser.get(path)
    first_tab = hidden_inputs(browser.get(members))
    browser.get(path)
    assert browser.post(members, {**first_tab, "name": "Bo", "role": "auditor", "days": 1}).status_code == 200
