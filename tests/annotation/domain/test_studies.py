import pytest

from annotation.domain.rating.desk import open_desk
from annotation.domain.ratings import counting_ratings
from annotation.domain.studies import create_audit_study, mark_example_clip, official_study, sync_clips
from annotation.models import Clip, Kind
from challenge.common.problems import InputError
from challenge.domain.teams import set_team_status
from challenge.models import Response, Team
from tests.fixtures.studies import D2, D3, add_rater, make_study, work

pytestmark = pytest.mark.django_db


def active(study):
    return set(study.clips.filter(state=Clip.State.ACTIVE, kind=Kind.REAL).values_list("response", flat=True))


def test_an_import_makes_a_clip_for_every_spoken_reply_but_those_in_the_wrong_language(track1):
    study = official_study(track1)
    spoken = Response.objects.filter(item__task="task3")
    penalised = {response.pk for response in spoken if "wrong_language" in response.faults}
    assert penalised
    assert active(study) == {response.pk for response in spoken} - penalised
    assert study.dimensions == [D2, D3]


def test_a_replaced_reply_is_rated_anew_and_unchanged_ones_keep_their_ratings():
    study = make_study(teams=1, items=3)
    rater = add_rater(study)
    work(study, rater)
    old = Response.objects.first()
    Response.objects.filter(pk=old.pk).update(current=False)
    new = Response.objects.create(team=old.team, item=old.item, digest="2", audio=old.audio, current=True)
    sync_clips(study)

    assert counting_ratings(study).count() == 4
    assert [each.clip.response for each in work(study, rater)] == [new]
    assert study.ratings.count() == 8


def test_an_eliminated_teams_clips_leave_the_raters_hands_and_come_back_with_their_ratings():
    study = make_study(teams=2)
    rater = add_rater(study)
    work(study, rater, 2)
    team = Team.objects.get(name="Basalt")

    set_team_status(team, Team.Status.ELIMINATED)
    assert {each.clip.team.name for each in open_desk(study, rater).in_hand} == {"Aurora"}
    assert counting_ratings(study).count() == 2
    set_team_status(team, Team.Status.RANKED)
    assert counting_ratings(study).count() == 4


def test_a_reply_with_no_audio_is_not_rated_and_an_excluded_clip_stays_excluded():
    study = make_study(teams=1, items=3)
    silent, excluded, sound = Response.objects.all()
    Response.objects.filter(pk=silent.pk).update(faults=["no_audio"])
    study.clips.filter(response=excluded).update(state=Clip.State.EXCLUDED)
    sync_clips(study)
    assert active(study) == {sound.pk}


def test_an_audit_keeps_to_its_sample():
    challenge = make_study().challenge
    sample = list(Response.objects.all()[:3])
    audit = create_audit_study(challenge, "Empathy", ["task3_d1"], sample)
    sync_clips(audit)
    assert active(audit) == {response.pk for response in sample}
    with pytest.raises(InputError, match="no scale for kindness"):
        create_audit_study(challenge, "Other", ["kindness"], sample)


def test_marking_an_example_again_changes_it_and_its_answers_must_be_on_the_scale():
    study = make_study()
    clip = study.clips.first()
    mark_example_clip(clip, {D2: 2})
    mark_example_clip(clip, {D2: 4}, "On second thoughts.")
    assert [each.expected for each in study.clips.filter(kind=Kind.PRACTICE)] == [{D2: 4}]
    with pytest.raises(InputError, match="not on the scale"):
        mark_example_clip(clip, {D2: 6})
