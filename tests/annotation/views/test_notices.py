from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.domain.monitoring.overview import survey_study
from annotation.domain.panel.raters import exclude_rater
from annotation.maths.simulation import Habit
from annotation.models import Rater, Study
from annotation.views.notices import find_notices
from tests.fixtures.panels import rated_study
from tests.fixtures.studies import add_rater, add_team, configure, make_study, work

pytestmark = pytest.mark.django_db


def headlines(study):
    return [notice.headline for notice in find_notices(survey_study(study))]


def test_a_new_study_says_what_it_lacks():
    study = make_study(languages=("zh", "en"), state=Study.State.DRAFT)
    add_rater(study, "en")
    assert headlines(study) == ["Nobody is rating in Chinese", "Too few raters in English", "Rating is not open yet"]


def test_a_rater_who_reverses_the_scale_comes_first_until_excluded():
    study, raters = rated_study([Habit.REVERSED] + [Habit.HONEST] * 4)
    assert headlines(study) == [f"Look at {raters[0].name}", "Every clip has its ratings"]
    exclude_rater(raters[0], "reversed", by=None)
    assert headlines(study) == []


def test_a_scale_that_nobody_shares_is_pointed_out_without_blaming_anyone():
    study, _ = rated_study([Habit.RANDOM] * 4, unrated=0.1)
    assert headlines(study) == [
        "Raters disagree on Emotional appropriateness in English",
        "Raters disagree on Naturalness in English",
    ]


def test_a_late_team_and_a_rater_who_never_came_are_mentioned():
    study, _ = rated_study()
    add_team(study.challenge, "Late")
    absent, long_ago = add_rater(study), timezone.now() - timedelta(days=2)
    assert headlines(study) == ["A team has fewer ratings than the others in English"]
    Rater.objects.update(created_at=long_ago)
    assert headlines(configure(study, opened_at=long_ago))[1:] == [f"No rating for over a day: {absent.name}"]


def test_a_rater_who_gave_up_is_mentioned_but_not_one_who_finished_their_share():
    study = make_study(ratings_per_clip=1)
    diligent, quitter = add_rater(study), add_rater(study)
    work(study, quitter, clips=1)
    work(study, diligent)
    long_ago = timezone.now() - timedelta(days=2)
    study.assignments.filter(state="done").update(rated_at=long_ago)
    assert f"No rating for over a day: {quitter.name}" in headlines(configure(study, opened_at=long_ago))
