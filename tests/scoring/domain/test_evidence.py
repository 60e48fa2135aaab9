import pytest

from annotation.domain.ratings import NewRating, record_ratings
from annotation.domain.studies import create_audit_study, official_study
from annotation.models import Clip, Rater
from benchmarks.simulated_challenge import add_ratings, add_verdicts, build_challenge
from challenge.domain.rulings import rule_on_language
from challenge.models import Response
from judging.domain.judges import add_comparison, make_official, simulated_judge
from judging.domain.verdicts import overrule
from judging.models import Measurement, Verdict
from scoring.aggregators.base import aggregate
from scoring.domain.evidence import compute_results, gather_snapshot, rater_names
from scoring.domain.result_formats import results_json
from scoring.domain.results_cache import current_results
from tests.fixtures.scored import record_verdict
from tests.fixtures.snapshots import archived

pytestmark = pytest.mark.postgresql


@pytest.fixture
def challenge(db):
    challenge = build_challenge(2)
    add_verdicts(challenge)
    add_ratings(challenge, panel=3, per_clip=3)
    return challenge


def spoken(challenge, number=0):
    return Response.objects.filter(team__challenge=challenge, item__task="task3")[number]


def correct_a_rating(challenge):
    rating = official_study(challenge).ratings.first()
    record_ratings(rating.study, [NewRating(rating.rater, rating.clip, {rating.dimension: rating.score % 5 + 1})])


def exclude_a_rater(challenge):
    Rater.objects.filter(pk=challenge.raters.last().pk).update(state="excluded")


def exclude_a_clip(challenge):
    Clip.objects.filter(response=spoken(challenge, 1)).update(state="excluded")


def overrule_a_verdict(challenge):
    score = spoken(challenge).verdicts.first().scores["task3_d1"] % 5 + 1
    overrule(spoken(challenge), {"task3_d1": score}, reason="It misread the reply.", author=None)


def penalise_a_reply(challenge):
    rule_on_language(spoken(challenge, 2), wrong=True, actor=None, reason="It is French.")


def replace_a_reply(challenge):
    old = spoken(challenge, 3)
    Response.objects.filter(pk=old.pk).update(current=False)
    Response.objects.create(team=old.team, item=old.item, digest="new", current=True)


def mark_a_team_late(challenge):
    challenge.teams.filter(name="Team 1").update(status="late")


def change_the_judge(challenge):
    make_official(challenge, simulated_judge("Another"), tasks=["task1"])


CHANGES = [
    correct_a_rating,
    exclude_a_rater,
    exclude_a_clip,
    overrule_a_verdict,
    penalise_a_reply,
    replace_a_reply,
    mark_a_team_late,
    change_the_judge,
]


def test_kept_results_are_reused_until_anything_behind_them_changes(challenge):
    for change in CHANGES:
        before = current_results(challenge)
        assert current_results(challenge) is before
        change(challenge)
        after = results_json(current_results(challenge).results)
        assert after == results_json(compute_results(challenge)) != results_json(before.results), change.__name__


def test_the_full_record_holds_what_was_left_out_and_gives_the_same_results(challenge):
    rival = simulated_judge("Rival")
    add_comparison(challenge, rival)
    record_verdict(spoken(challenge), rival, {"task3_d1": 1}, prompt="Assess this.")
    audit = create_audit_study(challenge, "Audit", ["task3_d1"], [spoken(challenge)])
    record_ratings(audit, [NewRating(challenge.raters.first(), audit.clips.get(kind="real"), {"task3_d1": 1})])
    for change in CHANGES:
        change(challenge)

    full = archived(gather_snapshot(challenge, details=True))

    expected = results_json(compute_results(challenge))
    assert results_json(aggregate(challenge.protocol, full)) == expected
    assert results_json(aggregate(challenge.protocol, gather_snapshot(challenge, audit=True))) == expected
    reasons = {"", "superseded", "rater excluded", "clip excluded", "clip retired", "reply replaced"}
    assert {rating.excluded for rating in full.ratings} == reasons
    assert [rating.study for rating in full.ratings if rating.purpose == "audit"] == ["Audit"]
    assert [(v.official, v.details["prompt"]) for v in full.verdicts if v.judge == "Rival"] == [(False, "Assess this.")]
    assert len(full.verdicts) == Verdict.objects.count()


def test_a_reply_that_needs_no_verdict_is_not_outstanding_but_a_failed_one_is(db):
    challenge, judge = build_challenge(1), simulated_judge("Judge")
    make_official(challenge, judge)
    for number, status in enumerate(["skipped", "unscored"]):
        Verdict.objects.create(response=spoken(challenge, number), judge=judge, source="judge", status=status)
    standing = compute_results(challenge).standing("Team 1")
    assert [standing.figure("D1", language).outstanding for language in ("zh", "en")] == [0, 1]


def test_only_current_measurements_of_this_challenge_are_gathered(db):
    challenge, other = build_challenge(1), build_challenge(1, "Other")
    for owner, latency, current in [(challenge, 1, False), (challenge, 2, True), (other, 3, True)]:
        Measurement.objects.create(response=spoken(owner), scorer="s", values={"latency": latency}, current=current)
    assert gather_snapshot(challenge).measured_values() == {("Team 1", "zh/task3/00000"): {"latency": 2}}


def test_namesakes_on_two_panels_stay_two_raters(db):
    challenge = build_challenge(1)
    for name, language in [("Li", "zh"), ("Li", "en"), ("Ann", "en")]:
        Rater.objects.create(challenge=challenge, name=name, language=language)
    assert list(rater_names(challenge).values()) == ["Li (zh)", "Li (en)", "Ann"]
