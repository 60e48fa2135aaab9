from random import Random

import pytest
from django.core.files.storage import default_storage
from django.urls import reverse

from annotation.domain.assignment.check_clips import make_check
from annotation.domain.blinding import audio_jobs
from annotation.domain.blinding.cards import present_clip
from annotation.domain.panel.lifecycle import change_settings, close_study, open_study
from annotation.models import Kind, Study
from challenge.jobs.execution import run_due_jobs
from challenge.models import Job
from challenge.storage.files import stored_files
from tests.fixtures.studies import add_rater, add_team, make_study

pytestmark = pytest.mark.django_db


@pytest.fixture
def study(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    return make_study(teams=1, items=2, state=Study.State.DRAFT)


def ready_after_the_jobs(study):
    run_due_jobs()
    cards = [present_clip(study, clip) for clip in study.clips.all()]
    sounds = [sound for card in cards for sound in (card.reply_sound, card.turns[-1].sound)]
    return {default_storage.exists(sound.rendition.storage_name) for sound in sounds}


def test_audio_is_converted_ahead_on_opening_for_a_late_team_and_for_another_loudness(study):
    assert ready_after_the_jobs(study) == {False}
    open_study(study, by=None)
    assert ready_after_the_jobs(study) == {True}
    add_team(study.challenge, "Latecomer", seconds=0.7)
    assert ready_after_the_jobs(study) == {True}
    change_settings(study, by=None, level_loudness=False)
    assert ready_after_the_jobs(study) == {True}
    assert list(Job.objects.values_list("state", flat=True)) == [Job.State.DONE] * 3


def test_nothing_is_converted_once_rating_has_closed(study):
    open_study(study, by=None)
    close_study(study, by=None)
    assert ready_after_the_jobs(study) == {False}


def test_a_lost_file_costs_only_its_own_clips_and_its_name_stays_on_the_server(study, client_of):
    add_team(study.challenge, "Intact", seconds=0.7)
    lost = study.clips.filter(team__name="Aurora").first().response.audio["reply"]["sha256"]
    default_storage.delete(next(name for name in stored_files() if lost in name))
    open_study(study, by=None)
    assert ready_after_the_jobs(study) == {True, False}
    assert Job.objects.get().state == Job.State.DONE

    client = client_of(add_rater(study).user)
    clips = client.post(reverse("rate-clips", args=[study.challenge.slug])).json()["clips"]
    answers = [client.get(clip["sound"]["url"]) for clip in clips]
    assert sorted(answer.status_code for answer in answers) == [200, 404]
    assert not any(lost.encode() in answer.getvalue() for answer in answers)


@pytest.fixture
def long_study(study, monkeypatch):
    monkeypatch.setattr(audio_jobs, "LONG_SECONDS", 0.1)
    Study.objects.update(state=Study.State.OPEN)
    return study


def test_a_long_gold_clip_is_made_by_the_worker_while_the_dashboard_says_so(long_study, member, client_of):
    study, rater = long_study, add_rater(long_study)
    gold = make_check(study, "en", Kind.GOLD, None, Random(1))
    token = gold.assignments.create(study=study, rater=rater, kind=Kind.GOLD).token
    listener, organizer = client_of(rater.user), client_of(member(study.challenge, "organizer"))

    def look():
        dashboard = organizer.get(reverse("study", args=[study.challenge.slug, study.pk])).text
        sound = listener.get(reverse("rate-sound", args=[study.challenge.slug, token, "reply"]))
        return "long clips that are being made: 1" in dashboard, sound.status_code, len(list(stored_files("cache/")))

    assert look() == look() == (True, 202, 0)
    run_due_jobs()
    assert look()[:2] == (False, 200)


def test_nobody_waits_for_a_long_clip_whose_file_is_lost(long_study, client_of):
    client = client_of(add_rater(long_study).user)
    url = client.post(reverse("rate-clips", args=[long_study.challenge.slug])).json()["clips"][0]["sound"]["url"]
    assert client.get(url).status_code == 202
    for name in list(stored_files()):
        default_storage.delete(name)
    run_due_jobs()
    assert client.get(url).status_code == 404
