import pytest
from django.urls import reverse

from tests.fixtures.forms import hidden_inputs

SETTINGS = {"name": "Spring round", "deadline": "", "deadline_zone": "Etc/GMT+12", "max_attempts": 3}


@pytest.fixture
def url(challenge):
    return reverse("settings", args=[challenge.slug])


def test_a_form_opened_earlier_is_refused_and_saving_it_again_keeps_both_changes(challenge, organizing, url):
    earlier = hidden_inputs(organizing.get(url))
    organizing.post(url, {**hidden_inputs(organizing.get(url)), **SETTINGS, "deadline": "2031-05-01T23:59"})

    refused = organizing.post(url, {**earlier, **SETTINGS, "name": "Typed name"})
    challenge.refresh_from_db()
    assert (challenge.name, challenge.deadline.year) == ("Spring round", 2031)
    assert "Deadline: added “2031-05-01 23:59”." in refused.text
    shown = {field.name: field.value() or "" for field in refused.context["form"]}
    assert (shown["name"], shown["deadline"]) == ("Typed name", "2031-05-01 23:59")

    assert organizing.post(url, {**hidden_inputs(refused), **shown}).status_code == 302
    challenge.refresh_from_db()
    assert (challenge.name, challenge.deadline.year) == ("Typed name", 2031)


def test_a_field_that_both_changed_keeps_what_was_typed(challenge, organizing, url):
    earlier = hidden_inputs(organizing.get(url))
    organizing.post(url, {**SETTINGS, "max_attempts": 5})
    refused = organizing.post(url, {**earlier, **SETTINGS, "max_attempts": 7})
    assert "Attempts for each team: from “3” to “5”." in refused.text
    assert refused.context["form"]["max_attempts"].value() == "7"


def test_a_form_that_is_sent_twice_is_no_conflict(challenge, organizing, url):
    form = {**hidden_inputs(organizing.get(url)), **SETTINGS, "deadline": "2031-05-01T23:59"}
    assert [organizing.post(url, form).status_code for _ in range(2)] == [302, 302]
    assert challenge.log.filter(action="challenge.rules").count() == 1


def test_a_mistake_in_a_stale_form_does_not_make_it_fresh(organizing, url):
    earlier = hidden_inputs(organizing.get(url))
    organizing.post(url, {**SETTINGS, "deadline": "2031-05-01T23:59"})
    invalid = organizing.post(url, {**earlier, **SETTINGS, "max_attempts": 0})
    assert "Nothing was saved" in organizing.post(url, {**hidden_inputs(invalid), **SETTINGS}).text
