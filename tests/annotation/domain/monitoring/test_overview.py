from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.domain.monitoring.disputes import find_disputes
from annotation.domain.monitoring.groups import load_groups
from annotation.domain.monitoring.hours import hours_sheet
from annotation.domain.monitoring.overview import survey_study
from annotation.domain.monitoring.profiles import summarise_profiles
from annotation.domain.panel.clips import add_example_clip, exclude_clip, remove_example_clip
from annotation.domain.panel.raters import exclude_rater
from annotation.domain.ratings import NewRating, counting_ratings, record_ratings
from annotation.domain.studies import create_audit_study
from annotation.maths.agreement import measure_agreement
from annotation.maths.simulation import Habit
from annotation.models import Kind, Rater, Source
from challenge.models import Response
from humdial.demo.raters import simulate_raters
from tests.fixtures.panels import CHECKS, rated_study
from tests.fixtures.studies import D2, D3, add_rater, add_team, make_study

pytestmark = [pytest.mark.django_db, pytest.mark.postgresql]


def both(score):
    return {D2: score, D3: score}


def test_agreement_is_measured_on_exactly_the_ratings_that_count():
    study, raters = rated_study(languages=("zh", "en"), items=6, **CHECKS)
    exclude_rater(raters[0], "test", by=None)
    exclude_clip(study.clips.filter(kind=Kind.REAL).first(), "test", by=None)
    groups = load_groups(study)
    assert [(group.language, group.dimension.key) for group in groups] == [
        ("zh", D2),
        ("zh", D3),
        ("en", D2),
        ("en", D3),
    ]
    for group in groups:
        rows = counting_ratings(study).filter(clip__language=group.language, dimension=group.dimension.key)
        clips, scores, who = zip(*rows.values_list("clip", "score", "rater"), strict=True)
        expected = measure_agreement(clips, scores, range(1, 6), who)
        assert group.agreement.histogram == expected.histogram
        assert group.agreement.alpha_ordinal == pytest.approx(expected.alpha_ordinal)


def test_only_the_careless_rater_is_flagged_and_the_reasons_are_plain():
    habits = [Habit.RANDOM, Habit.STRICT, Habit.LENIENT, Habit.HONEST, Habit.HONEST]
    study, raters = rated_study(habits, items=30, **CHECKS)
    flagged = [report for report in survey_study(study).raters if report.needs_review]
    assert [report.rater for report in flagged] == [raters[0]]
    reasons = {concern.kind: str(concern.message) for concern in flagged[0].concerns}
    assert reasons["erratic"].startswith("Scores look random")
    assert reasons["traps"].startswith("Ignored the instruction in")

    exclude_rater(raters[0], "random", by=None)
    reports = survey_study(study).raters
    assert reports[0].concerns
    assert not any(report.needs_review for report in reports)


def test_gold_and_repeats_pass_within_one_level_and_removed_gold_counts_for_nothing():
    study = make_study(teams=1, items=2)
    rater, (first, second) = add_rater(study), study.clips.all()
    gold = [add_example_clip(clip, both(5), "", Kind.GOLD, by=None) for clip in (first, second)]
    answers = [(gold[0], both(4), ""), (gold[1], {D2: 5, D3: 3}, ""), (first, both(2), ""), (second, both(2), "")]
    answers += [(first, both(3), Kind.REPEAT), (second, both(4), Kind.REPEAT)]
    record_ratings(study, [NewRating(rater, *answer) for answer in answers])
    checks = survey_study(study).raters[0].checks
    assert (checks.gold.passed, checks.gold.total, checks.repeats.passed, checks.repeats.total) == (1, 2, 1, 2)
    remove_example_clip(gold[1], by=None)
    assert survey_study(study).raters[0].checks.gold.missed == 0


def test_a_rater_who_hardly_listens_is_flagged():
    study, raters = rated_study()
    raters[1].assignments.update(listened_seconds=1)
    assert [[concern.kind for concern in each.concerns] for each in survey_study(study).raters] == [
        [],
        ["hasty"],
        [],
        [],
    ]


def test_pace_and_finish_come_from_the_last_hour_on_the_page():
    study = make_study(teams=2, items=5, ratings_per_clip=1)
    rater, clips, now = add_rater(study), list(study.clips.all()), timezone.now()
    record_ratings(study, [NewRating(rater, clips[0], both(3), rated_at=now - timedelta(hours=2))], Source.PAGE)
    record_ratings(study, [NewRating(rater, clip, both(3)) for clip in clips[1:3]], Source.PAGE)
    record_ratings(study, [NewRating(rater, clips[3], both(3))], Source.IMPORT)
    (progress,) = survey_study(study).progress
    assert (progress.coverage.done, progress.coverage.wanted, progress.ratings_per_hour) == (8, 20, 4)
    assert (progress.expected_finish - now) / timedelta(hours=1) == pytest.approx(3, abs=0.05)


def test_a_late_team_shows_in_the_coverage():
    study, _ = rated_study(teams=2, items=3)
    late = add_team(study.challenge, "Late")
    by_team = survey_study(study).progress[0].by_team
    assert [share.percent for share in by_team.values()] == [100, 100, 0]
    assert by_team[late.pk].wanted == 3 * 3 * 2


def test_disputes_are_listed_widest_first():
    study = make_study(teams=1, items=3)
    raters, clips = [add_rater(study), add_rater(study)], list(study.clips.order_by("pk"))
    for clip, scores in zip(clips, [(2, 4), (3, 4), (5, 1)], strict=True):
        record_ratings(
            study, [NewRating(rater, clip, both(score)) for rater, score in zip(raters, scores, strict=True)]
        )
    widest, other = find_disputes(load_groups(study)[0])
    assert (widest.clip_id, other.clip_id) == (clips[2].pk, clips[0].pk)
    assert (widest.scores, widest.awaited) == ([(raters[1], 1), (raters[0], 5)], 1)


def test_hours_count_checks_and_excluded_raters_but_no_imported_clips():
    study = make_study(teams=1, items=2)
    paid, imported, (first, second) = add_rater(study), add_rater(study), study.clips.all()
    work = [NewRating(paid, first, both(3), kind, spent_seconds=450) for kind in (Kind.REAL, Kind.REPEAT)]
    record_ratings(study, [*work, NewRating(imported, second, both(3))])
    exclude_rater(paid, "test", by=None)
    sheet = hours_sheet(study.challenge)
    rows = [dict(zip(sheet.header, row, strict=True)) for row in sheet.rows]
    assert [(row["status"], row["clips"], row["hours"]) for row in rows] == [("excluded", 2, 0.25), ("active", 1, None)]


def test_the_profile_summary_describes_those_whose_ratings_count():
    study, raters = rated_study(items=2)
    add_rater(study)
    Rater.objects.update(education="bachelor")
    Rater.objects.filter(pk=raters[1].pk).update(education="")
    exclude_rater(raters[0], "test", by=None)
    (profile,) = summarise_profiles(study)
    assert (profile.language, profile.raters, profile.excluded, profile.simulated) == ("en", 3, 1, 3)
    assert profile.education == {"not_asked": 1, "bachelor": 2}


def test_labels_get_nominal_agreement_and_working_pages(track2, member, client_of):
    dimension = next(each for each in track2.protocol.dimensions if each.is_labels)
    study = create_audit_study(track2, "Labels", [dimension.key], Response.objects.all())
    raters = simulate_raters(study, lambda response, key: dimension.values[response.team_id % 2], seed=1)
    found = load_groups(study)[0].agreement
    assert found.alpha == found.alpha_nominal > 0.4
    assert (found.alpha_ordinal, found.ac2_quadratic, found.within_one) == (None, None, None)
    client = client_of(member(track2))
    for page in ("", "agreement/", "disputed/", "anchors/"):
        assert client.get(f"/c/{track2.slug}/studies/{study.pk}/{page}").status_code == 200
    assert client.get(f"/c/{track2.slug}/raters/{raters[0].pk}/").status_code == 200


def test_simulated_raters_leave_the_asked_share_open_and_can_finish_it_later():
    study, raters = rated_study(unrated=0.25)
    overview = survey_study(study)
    assert overview.coverage.percent == 75
    assert overview.groups[0].ratings_by_clip.min() == 2
    assert simulate_raters(study, lambda response, key: 3, [Habit.HONEST] * 4) == raters
    assert set(load_groups(study)[0].ratings_by_clip) == {3}
