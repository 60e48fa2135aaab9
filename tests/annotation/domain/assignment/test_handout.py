from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import groupby, pairwise
from random import Random

import pytest
from django.db import connection, transaction

from annotation.domain.assignment.handout import hand_out
from annotation.domain.assignment.pool import lock_language, lock_study, recount, return_assignments
from annotation.domain.panel.raters import exclude_rater
from annotation.domain.rating.desk import Status, open_desk
from annotation.domain.ratings import NewRating, counting_ratings, record_ratings
from annotation.domain.studies import sync_clips
from annotation.models import Assignment, Clip, Kind, Rater, Source
from challenge.models import Response
from tests.fixtures.studies import D2, add_rater, add_team, configure, make_study, rate, stay_away, work

pytestmark = [pytest.mark.django_db, pytest.mark.postgresql]


def deal(study, rater, count=10**6, seed=1):
    return hand_out(study, rater, count, Source.KIT, Random(seed))


def stagger(study):
    """In place of the clips' random order, one in which each team begins five dialogues after the last."""
    clips, items = list(study.clips.order_by("team", "item")), study.challenge.items.count()
    for number, clip in enumerate(clips):
        clip.position = (number - 5 * (number // items)) % items
    Clip.objects.bulk_update(clips, ["position"])


def spread(counts, keys):
    return max(counts[key] for key in keys) - min(counts[key] for key in keys)


def test_every_rater_is_balanced_over_teams_whenever_the_study_stops_and_never_hears_a_dialogue_twice_running():
    study = make_study(teams=4, items=12)
    raters = [add_rater(study) for _ in range(6)]
    teams = list(study.challenge.teams.values_list("pk", flat=True))
    heard = {rater: [] for rater in raters}
    pace = Random(5)
    for step in range(90):
        rater = pace.choice([rater for rater in raters if len(heard[rater]) < 20])
        heard[rater] += [assignment.clip for assignment in deal(study, rater, 1, seed=step)]
        assert spread(Counter(clip.team_id for clip in heard[rater]), teams) <= 1
        assert spread(Counter(clip.team_id for clips in heard.values() for clip in clips), teams) <= 4

    for clips in heard.values():
        assert all(first.item_id != second.item_id for first, second in pairwise(clips))
    assert len({tuple(clip.team_id for clip in clips[:8]) for clips in heard.values()}) == len(raters)


def test_raters_overlap_from_their_first_clips():
    study = make_study(teams=4, items=40)
    stagger(study)  # Overlap gives way to a change of dialogue.
    first, second, *_ = [add_rater(study) for _ in range(6)]
    shared = {each.clip_id for each in deal(study, first, 8)} & {each.clip_id for each in deal(study, second, 8, 2)}
    assert len(shared) == 8


@pytest.mark.parametrize("raters", [3, 4, 7])
def test_the_fastest_rater_stops_at_an_even_share_and_every_clip_still_gets_its_ratings(raters):
    study = make_study(teams=3, items=14)
    panel = [add_rater(study) for _ in range(raters)]
    share = -(-3 * 42 // raters)
    assert len(deal(study, panel[0])) == share
    for rater in panel[1:] + panel:
        deal(study, rater)

    assert set(Counter(study.assignments.values_list("clip", flat=True)).values()) == {3}
    assert set(study.clips.values_list("taken", flat=True)) == {3}
    assert max(Counter(study.assignments.values_list("rater", flat=True)).values()) <= share * 1.25


def test_a_fixed_quota_is_a_hard_limit_and_all_raters_means_every_clip_once():
    study = make_study(quota=5)
    assert len(deal(study, add_rater(study))) == 5
    configure(study, quota=None, ratings_per_clip=None)
    for _ in range(4):
        assert sorted(each.clip_id for each in deal(study, add_rater(study))) == sorted(c.pk for c in study.clips.all())


def test_a_rater_gets_only_clips_of_their_language():
    study = make_study(languages=["zh", "en"])
    assert {each.clip.language for each in deal(study, add_rater(study, "zh"))} == {"zh"}


def test_a_late_team_catches_up_mixed_among_the_others():
    study = make_study(teams=4, items=30, ratings_per_clip=None)
    rater = add_rater(study)
    deal(study, rater, 32)
    late = add_team(study.challenge, "Latecomer")
    is_late = [each.clip.team_id == late.pk for each in deal(study, rater, 70)]

    assert max(len(list(run)) for late_run, run in groupby(is_late) if late_run) <= 6
    heard = Counter(rater.assignments.values_list("clip__team", flat=True))
    assert spread(heard, heard) <= 2


def test_a_team_that_comes_after_the_rest_is_rated_is_mixed_with_repeats():
    study = make_study(teams=2, items=20, ratings_per_clip=None)
    rater = add_rater(study)
    stagger(study)
    deal(study, rater)
    late = add_team(study.challenge, "Latecomer")
    stagger(study)
    second_sitting = deal(study, rater)

    assert [each.clip.team_id for each in second_sitting if each.kind == Kind.REAL] == [late.pk] * 20
    assert sum(each.clip.team_id != late.pk for each in second_sitting) >= 6


def test_a_new_version_of_a_submission_catches_up_like_a_late_team():
    study = make_study(teams=4, items=30, ratings_per_clip=None)
    rater = add_rater(study)
    deal(study, rater, 32)
    replaced = list(Response.objects.filter(team__name="Aurora"))
    Response.objects.filter(team__name="Aurora").update(current=False)
    for response in replaced:
        response.pk, response.digest = None, "second version"
    Response.objects.bulk_create(replaced)
    sync_clips(study)
    deal(study, rater, 70)

    heard = Counter(rater.assignments.filter(clip__state=Clip.State.ACTIVE).values_list("clip__team", flat=True))
    assert spread(heard, heard) <= 2


def test_no_share_of_a_kit_is_kept_for_someone_known_only_from_a_table():
    study = make_study(teams=2, items=5, ratings_per_clip=1)
    imported, contractor = (study.challenge.raters.create(name=name, language="en") for name in ("Ann", "Bo"))
    record_ratings(study, [NewRating(imported, study.clips.first(), {D2: 3})])
    assert len(deal(study, contractor)) == 9


def test_a_rater_excluded_while_their_request_waited_takes_no_more_places():
    study = make_study()
    rater = add_rater(study)
    assignment = open_desk(study, rater).in_hand[0]
    assignment.rater = rater
    exclude_rater(Rater.objects.get(), "careless", by=None)
    assert rate(assignment).status == Status.EXCLUDED
    assert set(study.clips.values_list("taken", flat=True)) == {0}


def test_abandoned_clips_return_to_the_pool_but_a_kit_keeps_its_own():
    study = make_study(teams=2, items=2, ratings_per_clip=1, quota=4)
    absent, contractor, keen = add_rater(study), add_rater(study), add_rater(study)
    left = open_desk(study, absent).in_hand
    deal(study, contractor, 2)
    assert open_desk(study, keen).status == Status.FINISHED

    stay_away(minutes=21)
    assert {each.clip_id for each in work(study, keen)} == {each.clip_id for each in left}
    assert set(contractor.assignments.values_list("state", flat=True)) == {"open"}


def test_a_rater_who_comes_back_before_anyone_needs_their_clips_resumes_with_them():
    study = make_study()
    rater = add_rater(study)
    before = open_desk(study, rater).in_hand
    stay_away(days=1)
    assert open_desk(study, rater).in_hand == before


def test_an_excluded_raters_clips_are_rated_again_and_more_can_be_asked_of_one_clip():
    study = make_study(teams=2, items=2, ratings_per_clip=1, quota=4)
    careless, careful, third = add_rater(study), add_rater(study), add_rater(study)
    work(study, careless, 3)
    Rater.objects.filter(pk=careless.pk).update(state=Rater.State.EXCLUDED)
    return_assignments(careless)
    recount(study)
    assert len(work(study, careful)) == 4
    assert set(counting_ratings(study).values_list("rater", flat=True)) == {careful.pk}

    disputed = study.clips.first()
    Clip.objects.filter(pk=disputed.pk).update(extra_ratings=1)
    assert [each.clip for each in work(study, third)] == [disputed]


def test_raters_at_the_same_moment_never_overfill_a_clip(transactional_db):
    study = make_study(teams=3, items=6, ratings_per_clip=2)
    raters = [add_rater(study) for _ in range(6)]

    def work_alone(rater):
        try:
            work(study, rater)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(raters)) as pool:
        list(pool.map(work_alone, raters))
    for rater in raters:
        work(study, rater)
    ratings = Counter(counting_ratings(study).filter(dimension=D2).values_list("clip", flat=True))
    assert list(ratings.values()) == [2] * 18
    assert not Assignment.objects.filter(state=Assignment.State.OPEN).exists()


@pytest.mark.parametrize("holder", ["same language", "other language", "whole study"])
def test_a_rater_waits_for_their_own_language_and_for_the_whole_study(transactional_db, holder):
    study = make_study(languages=["zh", "en"])
    rater = add_rater(study, "en")

    def sit_down():
        try:
            return open_desk(study, rater)
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        with transaction.atomic():
            if holder == "whole study":
                lock_study(study)
            else:
                lock_language(study, "en" if holder == "same language" else "zh")
            desk = pool.submit(sit_down)
            goes_ahead = holder == "other language" and connection.vendor == "postgresql"
            assert bool(wait([desk], timeout=30 if goes_ahead else 0.5).done) == goes_ahead
        assert len(desk.result().in_hand) == 2
