"""Forms that are sent twice, or late."""

import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotation.domain.panel.clips import add_example_clip, example_clips_of
from annotation.domain.panel.invitations import invite_rater, revoke_link
from annotation.domain.panel.lifecycle import change_settings
from annotation.models import Kind
from challenge.accounts.links import find_link
from challenge.ui.tags.text import say
from tests.fixtures.forms import hidden_inputs
from tests.fixtures.studies import D2, D3, make_study

pytestmark = pytest.mark.django_db


@pytest.fixture
def study():
    return make_study(teams=1, items=1)


@pytest.fixture
def organizer(study, member, client_of):
    return client_of(member(study.challenge))


def links_in(response):
    return re.findall(r'value="http://testserver(/enter/[^"]+)"', response.text)


def test_reloading_the_new_links_shows_the_same_ones_and_makes_nothing(study, organizer):
    url = reverse("raters", args=[study.challenge.slug])
    form = hidden_inputs(organizer.get(url)) | {"names": "Ann", "language": "en", "days": 7}

    def send():
        return links_in(organizer.post(url, {**form, "file": SimpleUploadedFile("list.csv", b"Bo,zh")}))

    bo, ann = send()
    assert send() == [bo, ann]
    assert [find_link(path).state for path in (bo, ann)] == ["valid", "valid"]
    revoke_link(study.challenge.raters.get(name="Ann"), by=None)
    assert send() == [bo]
    assert study.challenge.raters.count() == 2


@pytest.mark.parametrize(("typed", "days"), [({"days": "90"}, 90), ({}, 7)])
def test_a_new_link_lasts_as_asked_or_as_the_last_one_did_and_survives_a_reload(study, organizer, typed, days):
    slug, rater = study.challenge.slug, invite_rater(study.challenge, "Ann", "en", by=None, days=7).rater
    form = hidden_inputs(organizer.get(reverse("raters", args=[slug]))) | typed
    url = reverse("rater-link", args=[slug, rater.pk])
    (path,) = links_in(organizer.post(url, form))
    assert links_in(organizer.post(url, form)) == [path]
    assert "from 1 to 365 days" in organizer.post(url, {"days": "0"}, follow=True).text
    link = find_link(path)
    assert (link.state, round((link.expires_at - link.created_at).total_seconds() / 86400)) == ("valid", days)


def as_shown(page):
    form = page.context["form"]
    values = {name: form[name].value() for name in form.fields}
    return {name: value for name, value in values.items() if value is not None and value is not False}


def test_settings_opened_earlier_do_not_revert_a_change_and_keep_what_was_typed(study, organizer):
    url = reverse("study-settings", args=[study.challenge.slug, study.pk])
    opened = organizer.get(url)
    change_settings(study, by=None, gold_percent=9, instructions={"zh": "请认真听。"})
    assert "Gold clips: from “0” to “9”." in say(study.challenge.log.first().message)

    refused = organizer.post(url, as_shown(opened) | hidden_inputs(opened) | {"consent_text_en": "Do you agree?"})
    assert "changed after you opened the page" in refused.text
    assert organizer.post(url, as_shown(refused) | hidden_inputs(refused)).status_code == 302
    study.refresh_from_db()
    assert (study.gold_percent, study.instructions) == (9, {"zh": "请认真听。"})
    assert study.consent_text == {"en": "Do you agree?"}


def test_an_example_clip_form_opened_earlier_does_not_replace_anothers_answers(study, organizer):
    clip = study.clips.get()
    url = reverse("study-clip", args=[study.challenge.slug, study.pk, clip.pk])
    typed = {"kind": Kind.PRACTICE, f"level_{D2}": 0, f"level_{D3}": 0}
    opened = organizer.get(url)
    add_example_clip(clip, {D2: 5, D3: 5}, "", Kind.PRACTICE, by=None)

    refused = organizer.post(url, hidden_inputs(opened) | typed)
    assert example_clips_of(study).get().expected == {D2: 5, D3: 5}
    organizer.post(url, hidden_inputs(refused) | typed)
    assert example_clips_of(study).get().expected == {D2: 1, D3: 1}
