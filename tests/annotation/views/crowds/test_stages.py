import pytest
from django.urls import reverse

from annotation.domain.monitoring.overview import survey_study
from annotation.domain.monitoring.profiles import summarise_profiles
from annotation.domain.panel.lifecycle import close_study, pause_study
from annotation.domain.panel.raters import restore_rater
from annotation.domain.ratings import counting_ratings
from annotation.models import Assignment, Rater
from tests.fixtures.crowds import Visitor, answers, leave, make_crowd, take_part
from tests.fixtures.studies import make_study
from tests.fixtures.trials import make_comparison

pytestmark = pytest.mark.django_db


def test_the_qualifying_set_comes_first_and_the_batch_has_exactly_its_clips_and_checks():
    crowd = make_crowd(batch_clips=6, batch_checks=2, qualifying_clips=3)
    visitor = Visitor(crowd, "a")
    assert "Beeps in the reply?" in visitor.start().text
    assert visitor.ask()["progress"] == {"done": 0, "total": 11}
    kinds = visitor.work()
    assert (kinds[:3], sorted(kinds[3:])) == (["trap", "gold", "trap"], ["gold", *["real"] * 6, "trap"])
    assert (visitor.ending.code, counting_ratings(crowd.study).values("clip").distinct().count()) == ("DONE", 6)
    assert visitor.work() == []


@pytest.mark.parametrize("method", ["preference", "cmos", "mushra"])
def test_a_side_by_side_test_takes_a_crowd_too(method):
    crowd = make_crowd(make_comparison(method, seconds=1.2))
    passing = take_part(crowd, "a", clips=0)
    kinds = passing.work()
    assert ("real" in kinds[:2], kinds[2:], passing.ending.code) == (False, ["real"] * 3, "DONE")
    assert take_part(crowd, "b", miss=lambda assignment: True).ending.code == "SCREENED"


@pytest.mark.parametrize(("allowed", "code"), [(0, "SCREENED"), (1, "DONE")])
def test_whoever_misses_too_much_of_the_qualifying_set_never_gets_a_real_clip(allowed, code):
    crowd = make_crowd(allowed_misses=allowed, batch_checks=1)
    visitor = take_part(crowd, "a", miss=lambda assignment: assignment == Assignment.objects.earliest("pk"))
    assert visitor.ending.code == code
    counted = [
        Assignment.objects.filter(kind="real"),
        summarise_profiles(crowd.study),
        survey_study(crowd.study).raters,
    ]
    assert [bool(each) for each in counted] == [code == "DONE"] * 3


def test_correcting_the_last_answer_does_not_undo_being_screened_out():
    visitor = take_part(make_crowd(), "a", miss=lambda assignment: assignment.kind == "gold")
    last = Assignment.objects.get(kind="gold")
    url = reverse("rate-rating", args=[visitor.slug, last.token])
    answer = visitor.client.post(url, {"scores": answers(last), "revision": 2}, content_type="application/json")
    assert ("redirect" in answer.json(), visitor.work(), visitor.ending.code) == (True, [], "SCREENED")


@pytest.mark.parametrize(("qualifying", "code", "reports"), [(2, "SCREENED", 4), (0, "FAILED", 6)])
def test_reporting_every_clip_earns_no_completion_code(qualifying, code, reports):
    visitor = Visitor(make_crowd(qualifying_clips=qualifying), "a")
    visitor.start()
    while clips := visitor.ask().get("clips"):
        visitor.client.post(clips[0]["problem_url"], {"problem": "bad_audio"}, content_type="application/json")
    assert (visitor.ending.code, Assignment.objects.filter(state="reported").count()) == (code, reports)


def test_three_failed_headphone_checks_screen_out_and_free_the_place():
    crowd = make_crowd(make_study(seconds=1.2, check_headphones=True), max_people=1)
    visitor = Visitor(crowd, "a")
    visitor.start()
    for _ in range(3):
        assert visitor.ending is None
        visitor.client.post(reverse("rate", args=[visitor.slug]), {"step": "headphones", "left": 0, "right": 0})
    assert (visitor.ending.code, Visitor(crowd, "b").start().status_code) == ("SCREENED", 200)


def test_failed_checks_take_the_ratings_out_until_an_organizer_restores_them():
    crowd = make_crowd(qualifying_clips=0, batch_clips=4, batch_checks=2)
    visitor = take_part(crowd, "a", miss=lambda assignment: assignment.kind == "gold")
    rater = Rater.objects.get()
    assert (visitor.ending.code, counting_ratings(crowd.study).exists()) == ("FAILED", False)
    assert (rater.exclusions.count(), crowd.study.clips.filter(taken__gt=0).exists()) == (1, False)
    restore_rater(rater, "The gold clip was unfair.", by=None)
    assert (visitor.ending.code, counting_ratings(crowd.study).exists()) == ("DONE", True)


def test_a_pause_ends_nobody_and_closing_completes_only_those_who_are_at_their_batch():
    crowd = make_crowd()
    gone = take_part(crowd, "gone", clips=3)
    leave()
    rating, qualifying = take_part(crowd, "rating", clips=3), take_part(crowd, "qualifying", clips=1)
    pause_study(crowd.study, by=None)
    assert rating.ask()["status"] == qualifying.ask()["status"] == "paused"
    close_study(crowd.study, by=None)
    assert [each.ask() and each.ending.code for each in (gone, rating, qualifying)] == ["", "DONE", "SCREENED"]


def test_each_ending_has_its_own_address_with_its_values_filled_in():
    crowd = make_crowd(completed_url="http://127.0.0.1:9/完成?cc={code}&who={id}")
    url = reverse("rate", args=[crowd.study.challenge.slug])
    done = take_part(crowd, "a+b@c").client.get(url)
    assert done["Refresh"] == "0; url=http://127.0.0.1:9/%E5%AE%8C%E6%88%90?cc=DONE&who=a%2Bb%40c"
    screened_out = take_part(crowd, "b", miss=lambda assignment: True).client.get(url)
    assert ("Refresh" in screened_out, "DONE" in screened_out.text) == (False, False)
