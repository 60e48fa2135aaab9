import pytest
from django.core.files.storage import default_storage

from annotation.models import Study
from annotation.panel.lifecycle import change_settings, close_study, open_study
from annotation.rating.blinding import present_clip
from challenge.jobs.execution import run_due_jobs
from challenge.models import Job
from tests.annotation.studio import add_team, make_study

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
