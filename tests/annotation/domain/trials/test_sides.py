"""What a trial's sides have in common, and what they are made of."""

import io
from collections import Counter
from random import Random

import numpy as np
import pyloudnorm
import pytest
import soundfile

from annotation.domain.blinding.cards import present_clip
from annotation.domain.blinding.sounds import open_sound
from annotation.domain.effects import LowPass
from annotation.maths.schedule import draw_order
from challenge.audio.tracks import Track
from challenge.models import Response
from challenge.storage.renditions import RATE
from tests.fixtures.studies import stored
from tests.fixtures.trials import make_comparison

pytestmark = pytest.mark.postgresql


@pytest.mark.parametrize("places", [2, 5])
def test_orders_stay_balanced_for_a_rater_and_do_not_follow_from_the_one_before(places):
    rng, firsts, counts = Random(1), [], Counter()
    for _ in range(600):
        order = draw_order(places, counts, {}, rng)
        assert sorted(order) == list(range(places))
        firsts.append(order[0])
        counts[order[0]] += 1
        assert max(counts.values()) - min(counts[place] for place in order) <= 2
    assert any(first == second for first, second in zip(firsts[::2], firsts[1::2], strict=True))


@pytest.mark.parametrize("hertz", [3500, 7000])
def test_an_anchor_is_flat_up_to_its_frequency_silent_above_and_not_delayed(hertz):
    impulse = np.zeros(RATE, dtype=np.float32)
    impulse[RATE // 2] = 1
    [filtered] = LowPass(hertz).apply(Track([impulse]))
    decibels = 20 * np.log10(np.abs(np.fft.rfft(filtered)) + 1e-12)
    assert np.abs(decibels[: hertz + 1]).max() < 0.1
    assert decibels[hertz * 8 // 7 :].max() < -55
    assert (len(filtered), filtered.argmax()) == (RATE, RATE // 2)


@pytest.mark.django_db
def test_a_side_that_cannot_be_made_loud_brings_the_other_down_to_it():
    study = make_comparison(teams=2, items=1, seconds=1)
    peaky = 0.035 * np.sin(np.arange(29_000) / 8)
    peaky[5000] = 0.9
    soundfile.write(file := io.BytesIO(), peaky, 24_000, format="WAV")
    Response.objects.filter(team__name="Basalt").update(audio={"reply": stored(file.getvalue())})

    sides = present_clip(study, study.clips.get(kind="real")).sides
    first, second = (soundfile.read(open_sound(side.sound))[0] for side in sides)
    loudness = pyloudnorm.Meter(RATE).integrated_loudness
    assert len(first) == len(second) == 1.5 * RATE
    assert loudness(np.trim_zeros(first)) == pytest.approx(loudness(np.trim_zeros(second)), abs=0.2)
    assert loudness(first) < -30


@pytest.mark.django_db
def test_the_conversation_is_shown_once_and_words_only_if_both_sides_have_them():
    study = make_comparison(teams=2, items=1, design={"dimensions": ["overall"]})
    Response.objects.filter(team__name="Basalt").update(content={"replies": ["Go on.", ""]})
    card = present_clip(study, study.clips.get(kind="real"), order=[1, 0])
    turns = [("Opening 0.", ""), ("Go on.", "A"), ("I am listening.", "B"), ("Trouble 0.", "")]
    assert [(turn.text, turn.note) for turn in card.turns] == turns
    assert [side.text for side in card.sides] == ["", ""]
