import pytest
from django.urls import reverse

from annotation.domain.monitoring.overview import survey_study
from annotation.domain.monitoring.raters import report_rater
from annotation.domain.panel.clips import add_example_clip
from annotation.domain.panel.flags import dismiss_flags, undo_dismissal
from annotation.domain.ratings import NewRating, record_ratings
from annotation.maths.simulation import Habit
from annotation.models import Kind
from annotation.views.notices import find_notices
from challenge.common.problems import InputError
from tests.fixtures.panels import logged, rated_study
from tests.fixtures.studies import D2, D3, add_rater, make_study

pytestmark = [pytest.mark.django_db, pytest.mark.postgresql]


def miss_gold(study, rater, clips):
    gold = [add_example_clip(clip, {D2: 5, D3: 5}, "", Kind.GOLD, by=None) for clip in clips]
    record_ratings(study, [NewRating(rater, clip, {D2: 1, D3: 1}) for clip in gold])


def standing(study, rater):
    return [concern.key for concern in report_rater(study, rater).concerns]


def test_a_dismissed_flag_says_who_and_why_and_returns_on_an_undo_or_another_miss(member):
    study = make_study()
    rater, organizer, clips = add_rater(study), member(study.challenge), list(study.clips.all())
    miss_gold(study, rater, clips[:3])
    with pytest.raises(InputError, match="Give a reason"):
        dismiss_flags(study, rater, " ", by=organizer)
    dismissal = dismiss_flags(study, rater, "The anchors are hard.", by=organizer)
    assert (dismissal.author, dismissal.reason) == (organizer, "The anchors are hard.")
    assert f"Look at {rater.name}" not in [notice.headline for notice in find_notices(survey_study(study))]
    with pytest.raises(InputError, match="no such flag"):
        dismiss_flags(study, rater, "Again.", by=organizer)

    undo_dismissal(dismissal, by=organizer)
    assert standing(study, rater) == ["gold"]
    dismiss_flags(study, rater, "They are.", by=organizer)
    assert standing(study, rater) == []
    miss_gold(study, rater, clips[3:4])
    assert standing(study, rater) == ["gold"]
    assert [each for each in logged(study) if "flag" in each] == ["flag.dismissed", "flag.restored", "flag.dismissed"]


def test_a_statistical_flag_returns_after_much_more_work_and_not_with_the_next_clip():
    study, raters = rated_study([Habit.HONEST] * 3)
    hasty = raters[0]
    untimed = list(hasty.assignments.values_list("pk", flat=True))
    hasty.assignments.update(listened_seconds=1, spent_seconds=None)

    def after_timing(clips):
        hasty.assignments.filter(pk__in=untimed[:clips]).update(spent_seconds=5)
        return standing(study, hasty)

    assert after_timing(20) == ["hasty"]
    dismiss_flags(study, hasty, "Plays clips in another window.", by=None)
    assert (after_timing(39), after_timing(40)) == ([], ["hasty"])


def test_the_page_dismisses_only_the_flags_that_it_showed_and_the_preview_gives_the_rest(member, client_of):
    study, (rater, *_) = rated_study([Habit.HONEST] * 3)
    rater.assignments.update(listened_seconds=1)
    client, slug = client_of(member(study.challenge)), study.challenge.slug
    assert 'name="flag" value="hasty"' in client.get(reverse("rater", args=[slug, rater.pk])).text
    miss_gold(study, rater, study.clips.all()[:3])

    url = reverse("rater-flags", args=[slug, study.pk, rater.pk])
    assert "A fast reader." in client.post(url, {"flag": "hasty", "reason": "A fast reader."}, follow=True).text
    assert standing(study, rater) == ["gold"]
    assert "Missed the known answer on 3 of 3" in client.get(reverse("rater-exclusion", args=[slug, rater.pk])).text
    client.post(url, {"undo": rater.dismissals.get().pk})
    assert standing(study, rater) == ["gold", "hasty"]
