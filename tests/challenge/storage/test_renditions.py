import io

import numpy as np
import pyloudnorm
import pytest
import soundfile
import soxr
from django.urls import reverse

from challenge.models import Response
from challenge.storage.renditions import RATE, Rendition, open_rendition
from humdial.demo.corpus.lines import samples_of
from tests.fixtures.studies import make_study, stored, tone


def wav(samples, rate, subtype="FLOAT"):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, format="WAV", subtype=subtype)
    return file.getvalue()


def heard(content, **options):
    with open_rendition(Rendition((stored(content)["sha256"],), **options)) as file:
        samples, rate = soundfile.read(file)
    assert (rate, samples.ndim) == (RATE, 1)
    return samples


@pytest.mark.parametrize(("rate", "gain", "channels"), [(16_000, 1, 1), (22_050, 0.002, 1), (48_000, 3, 2)])
def test_speech_of_any_rate_and_level_comes_out_equally_loud(rate, gain, channels):
    speech = samples_of("en-system-d1t1", rate) * gain
    samples = heard(wav(np.tile(speech[:, None], channels), rate))
    assert pyloudnorm.Meter(RATE).integrated_loudness(samples) == pytest.approx(-23, abs=0.1)
    assert len(samples) / RATE == pytest.approx(len(speech) / rate, abs=0.011)
    assert len(samples) % 480 == 0


@pytest.mark.parametrize("form", ["WAV", "FLAC"])
def test_a_recording_of_several_blocks_is_resampled_and_levelled_as_a_whole(form):
    speech = np.resize(samples_of("en-system-d1t1", 16_000), 19 * 16_000)
    speech = np.round(speech * np.repeat([1, 0.05, 0.5, 0], len(speech) // 4) * 2**14) / 2**15
    file = io.BytesIO()
    soundfile.write(file, speech, 16_000, format=form, subtype="PCM_16")
    whole = soxr.resample(speech, 16_000, RATE)
    levelled = pyloudnorm.normalize.loudness(whole, pyloudnorm.Meter(RATE).integrated_loudness(whole), -23)
    assert np.abs(heard(file.getvalue()) - levelled).max() < 1e-3


def test_without_levelling_the_samples_are_those_submitted():
    original = tone(rate=RATE, tag="Basalt")
    assert np.array_equal(heard(original, level=False), soundfile.read(io.BytesIO(original))[0])


def test_a_sharp_peak_is_turned_down_rather_than_clipped():
    speech = samples_of("en-system-d1t1", RATE) * 0.02
    speech[1000] = 1
    samples = heard(wav(speech, RATE))
    assert 0.85 < np.abs(samples).max() < 0.9
    assert np.corrcoef(samples[: len(speech)], speech)[0, 1] > 0.999


@pytest.mark.parametrize("samples", [np.zeros(4000), np.zeros(0), np.full(4000, 0.5), np.array([0.5, -0.5] * 20)])
def test_silent_empty_and_tiny_files_still_play(samples):
    assert np.isfinite(heard(wav(samples, 16_000))).all()


@pytest.mark.parametrize(
    ("header", "status", "part"),
    [
        ("bytes=0-1", 206, slice(0, 2)),
        ("bytes=100-", 206, slice(100, None)),
        ("bytes=-10", 206, slice(-10, None)),
        ("bytes=5-99999999", 206, slice(5, None)),
        ("bytes=99999999-", 416, slice(0)),
        ("bytes=-0", 416, slice(0)),
        ("bytes=9-2", 200, slice(None)),
        ("bytes=0-1,5-6", 200, slice(None)),
        ("nonsense", 200, slice(None)),
    ],
)
def test_an_auditor_can_play_any_range_of_a_reply(member, client_of, header, status, part):
    challenge = make_study(teams=1, items=1).challenge
    client = client_of(member(challenge, "auditor"))
    url = reverse("response-audio", args=[challenge.slug, Response.objects.get().pk, "reply"])
    whole = client.get(url).content
    response = client.get(url, headers={"Range": header})

    assert (response.status_code, response.content) == (status, whole[part])
    if status == 206:
        positions = range(len(whole))[part]
        assert response["Content-Range"] == f"bytes {positions[0]}-{positions[-1]}/{len(whole)}"


def test_audio_by_id_is_for_this_challenges_organizers_only(member, client_of):
    challenge, other = make_study(teams=1, items=1).challenge, make_study(teams=1, items=1).challenge

    def status(role, item, audio="turn0"):
        url = reverse("item-audio", args=[challenge.slug, item.pk, audio])
        return client_of(member(challenge, role)).get(url).status_code

    own = challenge.items.get()
    assert [status("organizer", own), status("rater", own)] == [200, 403]
    assert [status("organizer", other.items.get()), status("organizer", own, "reply")] == [404, 404]
