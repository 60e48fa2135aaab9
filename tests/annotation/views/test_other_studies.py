"""The same page serves audits and other protocols."""

import io

import pytest
import soundfile
from django.urls import reverse
from playwright.sync_api import expect

from annotation.domain.blinding.cards import present_clip
from annotation.domain.studies import create_audit_study, official_study
from benchmarks.harness.rating_page import clip_on_show, rate_clip
from challenge.models import Item, Response, Team
from challenge.protocol import read_protocol_source
from challenge.storage.renditions import open_rendition
from tests.fixtures.studies import PLAIN, add_rater, configure, make_challenge, make_study, stored, tone

VOICES = """
format = 1
name = "voices"
title = "Voices"
languages = ["de"]
reader = "folders"
tasks = [{ key = "read", title = "Reading" }]

[[dimensions]]
key = "mos"
title = { de = "Natürlichkeit" }
tasks = ["read"]
scored_by = "raters"
needs = ["audio"]
step = 0.5
levels = [{ value = 0, text = { de = "Schlecht" } }, { value = 4, text = { de = "Ausgezeichnet" } }]
"""


def one_response(challenge, item, **response):
    item = Item.objects.create(challenge=challenge, key="only", **item)
    team = Team.objects.create(challenge=challenge, name="Aurora")
    return Response.objects.create(team=team, item=item, current=True, **response)


def open_page(page_of, study, language="en"):
    page = page_of(add_rater(configure(study, **PLAIN), language).user)
    page.goto(reverse("rate", args=[study.challenge.slug]) + f"?study={study.pk}")
    assert clip_on_show(page)
    return page


def values(study):
    return {rating.dimension: rating.value for rating in study.ratings.all()}


@pytest.mark.browser
def test_an_audit_of_text_shows_the_words_and_labels_and_takes_only_1_3_or_5(page_of):
    challenge = make_study(task="task1").challenge
    Response.objects.update(content={"replies": ["Go on.", "<img src=x> Aurora thinks you were sad."]})
    study = create_audit_study(challenge, "Audit", ["task1_d1", "task1_d3"], Response.objects.all())
    page = open_page(page_of, study)

    expect(page.locator("#reply-text")).to_have_text("<img src=x> ▒▒▒ thinks you were sad.")
    expect(page.locator(".turn-note")).to_have_text(["sad", "angry"])
    expect(page.locator("#player")).to_be_hidden()
    rate_clip(page, 2, 5, 4, 3)
    assert values(study) == {"task1_d1": 5, "task1_d3": 3}


@pytest.mark.browser
def test_an_audit_of_labels_plays_input_and_output_together(page_of):
    challenge = make_challenge(read_protocol_source("humdial-track2"))
    [dimension] = [each for each in challenge.protocol.dimensions if each.is_labels]
    content = {"segments": [{"start": 0.1, "end": 0.3, "text": "Wait a moment."}], "event": [0.1, 0.3]}
    item = {
        "language": "en",
        "task": dimension.tasks[0],
        "content": content,
        "audio": {"input": stored(tone(0.4, 200))},
    }
    response = one_response(challenge, item, audio={"output": stored(tone(0.5, 500))})
    study = create_audit_study(challenge, "Labels", [dimension.key], [response])
    page = open_page(page_of, study)

    expect(page.locator(".turn-text")).to_have_text(["Wait a moment."])
    expect(page.locator(".turn-note")).to_have_text(["0:00, the event"])
    rate_clip(page, 2)
    assert values(study) == {dimension.key: dimension.values[1]}
    with open_rendition(present_clip(study, study.clips.get()).reply_sound.rendition) as file:
        assert soundfile.read(io.BytesIO(file.read()))[0].shape == (24_000, 2)


@pytest.mark.browser
def test_bare_audio_is_rated_in_a_third_language_on_a_scale_with_half_steps(page_of):
    challenge = make_challenge(VOICES)
    item = {"language": "de", "task": "read", "content": {"turns": [], "scored_turn": 0}}
    one_response(challenge, item, content={"replies": [""]}, audio={"reply": stored(tone())})
    study = official_study(challenge)
    page = open_page(page_of, study, "de")

    expect(page.locator("#conversation")).to_be_hidden()
    expect(page.locator(".scale")).to_contain_text("Ausgezeichnet")
    page.click(".player-toggle")
    page.get_by_label("2.5").check()
    rate_clip(page)
    assert values(study) == {"mos": 2.5}


def test_when_only_the_voice_is_rated_the_card_holds_no_reply_text_no_labels_and_no_later_turn(db):
    study = make_study()
    card = present_clip(study, study.clips.first())
    assert card.reply_text == ""
    assert [(turn.speaker, turn.text[:7], turn.note) for turn in card.turns] == [
        ("user", "Opening", ""),
        ("system", "I am li", ""),
        ("user", "Trouble", ""),
    ]
