from random import Random

import pytest

from annotation.domain.assignment.check_clips import find_check
from annotation.domain.monitoring.overview import survey_study
from annotation.domain.panel.clips import ask_for_more, exclude_clip, requeue_clip, restore_clip
from annotation.domain.panel.hidden_teams import hide_teams
from annotation.domain.panel.lifecycle import change_settings, close_study, open_study, pause_study
from annotation.domain.panel.raters import exclude_rater, pause_rater, restore_rater, resume_rater
from annotation.domain.rating.desk import Status, open_desk, report_problem
from annotation.domain.ratings import counting_ratings
from annotation.models import ProblemReport, Study
from annotation.views.notices import find_notices
from challenge.accounts.access import access_to
from challenge.common.problems import InputError
from tests.fixtures.panels import logged
from tests.fixtures.studies import add_rater, make_study, work

pytestmark = pytest.mark.django_db


def test_raters_get_clips_only_while_the_study_is_open():
    study = make_study(state=Study.State.DRAFT)
    rater = add_rater(study)
    seen = [open_desk(study, rater).status]
    for move in (open_study, open_study, pause_study, open_study, close_study):
        move(study, by=None)
        seen.append(open_desk(study, rater).status)
    assert seen == [Status.NOT_OPEN, Status.RATING, Status.RATING, Status.PAUSED, Status.RATING, Status.CLOSED]
    assert logged(study) == ["study.opened", "study.paused", "study.opened", "study.closed"]
    assert not study.assignments.filter(state="open").exists()


def test_a_study_with_no_clips_cannot_open():
    with pytest.raises(InputError, match="no clips to rate yet"):
        open_study(make_study(teams=0, state=Study.State.DRAFT), by=None)


def test_settings_are_checked_and_only_changes_are_logged():
    study = make_study()
    assert change_settings(study, by=None, gold_percent=5, quota=None) == ["gold_percent"]
    assert change_settings(study, by=None, gold_percent=5) == []
    for bad in ({"gold_percent": 90}, {"ratings_per_clip": 0}, {"state": "closed"}, {"instructions": {"en": 5}}):
        with pytest.raises(InputError):
            change_settings(study, by=None, **bad)
    assert Study.objects.get().gold_percent == 5
    assert logged(study) == ["study.changed"]


def test_hidden_team_names_come_back_when_rating_closes(member):
    study = make_study()
    organizer = member(study.challenge)
    hide_teams(study.challenge, organizer)
    pause_study(study, by=organizer)
    assert access_to(study.challenge, organizer).hides_teams
    close_study(study, by=organizer)
    assert not access_to(study.challenge, organizer).hides_teams


def test_a_paused_raters_ratings_count_and_the_clips_they_held_go_to_others():
    study = make_study(teams=2, items=2, ratings_per_clip=1)
    paused = add_rater(study)
    work(study, paused, clips=1)
    pause_rater(paused, by=None)
    assert open_desk(study, paused).status == Status.PAUSED
    assert len(work(study, add_rater(study))) == 3
    assert counting_ratings(study).count() == 8
    resume_rater(paused, by=None)
    assert open_desk(study, paused).status == Status.FINISHED


def test_an_excluded_raters_clips_are_rated_again_and_undoing_brings_their_ratings_back():
    study = make_study(teams=2, items=2, ratings_per_clip=1)
    careless = add_rater(study)
    work(study, careless)
    with pytest.raises(InputError, match="Give a reason"):
        exclude_rater(careless, " ", by=None)
    exclude_rater(careless, "random clicks", by=None)
    assert not counting_ratings(study).exists()
    assert len(work(study, add_rater(study))) == 4

    restore_rater(careless, "my mistake", by=None)
    assert counting_ratings(study).count() == 16
    assert list(careless.exclusions.values_list("reason", "lifted_reason")) == [("random clicks", "my mistake")]
    assert logged(study) == ["rater.excluded", "rater.restored"]


def test_asking_for_more_ratings_is_limited_to_raters_who_have_not_heard_the_clip():
    study = make_study(teams=1, items=1, ratings_per_clip=1)
    (first,) = work(study, add_rater(study))
    second = add_rater(study)
    assert work(study, second) == []
    assert ask_for_more(first.clip, by=None) == 1
    with pytest.raises(InputError, match="Invite another rater"):
        ask_for_more(first.clip, by=None)
    assert [each.clip for each in work(study, second)] == [first.clip]


def test_a_reported_clip_waits_until_it_is_requeued():
    study = make_study(teams=1, items=1)
    reporter, other = add_rater(study), add_rater(study)
    reported = open_desk(study, reporter).in_hand[0]
    report_problem(reported, "bad_audio")
    assert work(study, other) == []
    requeue_clip(reported.clip, "plays for me", by=None)
    assert len(work(study, other)) == 1
    assert list(ProblemReport.objects.values_list("state", "reason")) == [("requeued", "plays for me")]


def test_an_excluded_clip_leaves_the_scores_until_it_is_restored():
    study = make_study(teams=1, items=1)
    (rated,) = work(study, add_rater(study))
    report_problem(open_desk(study, add_rater(study)).in_hand[0], "names_system")
    exclude_clip(rated.clip, "says its name", by=None)
    assert not counting_ratings(study).exists()
    assert work(study, add_rater(study)) == []
    assert ProblemReport.objects.get().state == "excluded"

    restore_clip(rated.clip, "a common word", by=None)
    assert counting_ratings(study).count() == 2
    assert logged(study) == ["clip.excluded", "clip.restored"]
    assert list(ProblemReport.objects.values_list("state", "reason")) == [("open", "")]


def test_a_requeued_clip_goes_past_an_even_share_rather_than_back_to_its_reporter():
    study = make_study(teams=1, items=4, ratings_per_clip=1)
    reporter, other = add_rater(study), add_rater(study)
    work(study, other)
    reported = open_desk(study, reporter).in_hand[0]
    report_problem(reported, "other")
    requeue_clip(reported.clip, "plays for me", by=None)
    assert reported.clip not in [each.clip for each in work(study, reporter)]
    assert [each.clip for each in work(study, other)] == [reported.clip]


def test_a_reported_reply_does_not_return_as_a_check_and_a_stranded_one_is_pointed_out():
    study = make_study(teams=1, items=1)
    reporter = add_rater(study)
    reported = open_desk(study, reporter).in_hand[0]
    report_problem(reported, "other")
    requeue_clip(reported.clip, "plays for me", by=None)
    headline = "Requeued clips that nobody is left to rate: 1"
    assert headline in [notice.headline for notice in find_notices(survey_study(study))]

    assert find_check(study, reporter, "gold", None, Random(1)) is None
    assert find_check(study, add_rater(study), "gold", None, Random(1))
    assert find_check(study, reporter, "gold", None, Random(1)) is None
    assert headline not in [notice.headline for notice in find_notices(survey_study(study))]
