"""Trials from hand-out to the rows that results are computed from."""

from collections import Counter

import pytest
from django.utils import timezone

from annotation.domain.blinding.cards import present
from annotation.domain.monitoring.raters import report_rater
from annotation.domain.panel.clips import ask_for_more, exclude_clip, restore_clip
from annotation.domain.panel.lifecycle import change_settings, close_study, open_study
from annotation.domain.panel.raters import exclude_rater, restore_rater
from annotation.domain.rating.desk import TooSoon, open_desk, scores_of
from annotation.domain.sides import organizers_order
from annotation.domain.studies import mark_example_clip, official_study, sync_studies
from annotation.domain.trials.answers import CONTROL_NAMES, Plan, all_answers, counting_answers, plan_of
from annotation.models import Assignment, Kind
from challenge.common.problems import InputError
from challenge.models import Response
from scoring.domain.evidence import gather_snapshot
from tests.fixtures.studies import D3, add_rater
from tests.fixtures.trials import answer_trial, by_merit, make_comparison, systems_shown, work_on_trials

pytestmark = [pytest.mark.django_db, pytest.mark.postgresql]
HIDDEN, LOW, MID = CONTROL_NAMES.values()
MERITS = {"Aurora": 80, "Basalt": 60, "Cinder": 40, HIDDEN: 100, LOW: 20, MID: 50}


def first_in_hand(study):
    rater = add_rater(study)
    assignment = open_desk(study, rater).in_hand[0]
    assignment.study, assignment.rater = study, rater
    return assignment


def test_answers_name_the_systems_in_the_order_shown_which_is_balanced_and_they_enter_no_score():
    study = make_comparison(teams=3, items=6, design={"ratings_per_trial": 2})
    done = [
        each
        for rater in (add_rater(study), add_rater(study))
        for each in work_on_trials(study, rater, by_merit(MERITS))
    ]
    answers = counting_answers(study)

    assert sorted(answer.systems for answer in answers) == sorted(tuple(systems_shown(each)) for each in done)
    assert all(each.scores == ((1,) if each.systems[1] < each.systems[0] else (-1,)) for each in answers)
    orders = Counter((answer.rater, *answer.systems) for answer in answers)
    assert len(orders) == 12
    assert all(abs(count - orders[rater, second, first]) <= 2 for (rater, first, second), count in orders.items())
    assert plan_of(study) == Plan(36, 36, 0)
    assert work_on_trials(study, add_rater(study), by_merit(MERITS)) == []
    assert gather_snapshot(study.challenge, audit=True, details=True).ratings == []


@pytest.mark.parametrize(("method", "first", "second"), [("cmos", -3, 2), ("mushra", [1, 2, 3, 4, 5], [1, 2, 3, 9, 0])])
def test_a_correction_supersedes_the_answer_and_a_resent_one_changes_nothing(method, first, second):
    study = make_comparison(method, teams=2, items=1)
    assignment = first_in_hand(study)
    answer_trial(assignment, first)
    answer_trial(assignment, first)
    with pytest.raises(InputError, match="another window"):
        answer_trial(assignment, second)
    answer_trial(assignment, second, revision=2)

    assert scores_of(assignment) == {D3: second}
    [answer] = counting_answers(study)
    assert (list(answer.systems), answer.scores) == (
        systems_shown(assignment),
        tuple(second if method == "mushra" else [second]),
    )
    recorded = [
        (each.state, list(each.scores) if method == "mushra" else each.scores[0]) for each in all_answers(study)
    ]
    assert recorded == [("superseded", first), ("counts", second)]


def test_an_answer_is_refused_unless_it_is_on_the_scale_and_every_clip_was_heard():
    study = make_comparison(teams=2, items=1, seconds=4, design={"allow_ties": False}, refuse_hasty_ratings=True)
    assignment = first_in_hand(study)
    for answer in (0, 2, "A", [1, 1], True):
        with pytest.raises(InputError, match="not on the scale"):
            answer_trial(assignment, answer)
    for heard in ([], [4], [4, 0], [3, 4]):
        with pytest.raises(InputError, match="Every clip must be heard"):
            answer_trial(assignment, 1, heard_seconds=heard)
    with pytest.raises(TooSoon) as refusal:
        answer_trial(assignment, 1, waited_seconds=0)
    assert (assignment.created_at - timezone.now()).total_seconds() + 7.6 < refusal.value.retry_after
    assert not study.ratings.exists()


def test_a_corrected_package_is_compared_anew_and_exclusions_are_undone_whole():
    study = make_comparison(teams=3, items=2, design={"ratings_per_trial": 1})
    rater = add_rater(study)
    done = work_on_trials(study, rater, by_merit(MERITS))
    exclude_clip(done[0].clip, "Names its team.", by=None)
    assert (len(counting_answers(study)), plan_of(study)) == (5, Plan(5, 5, 1))
    restore_clip(done[0].clip, "It does not.", by=None)
    exclude_rater(rater, "Asleep.", by=None)
    assert (counting_answers(study), plan_of(study)) == ([], Plan(0, 6, 0))
    restore_rater(rater, "Awake.", by=None)

    old = Response.objects.filter(team__name="Basalt").first()
    Response.objects.filter(pk=old.pk).update(current=False)
    new = Response.objects.create(team=old.team, item=old.item, digest="2", audio=old.audio, current=True)
    sync_studies(study.challenge)
    assert plan_of(study) == Plan(4, 6, 0)
    again = work_on_trials(study, rater, by_merit(MERITS))
    assert [("Basalt" in systems_shown(each), each.clip.item) for each in again] == [(True, old.item)] * 2
    assert len(counting_answers(study)) == 6

    exclude_clip(official_study(study.challenge).clips.get(response=new), "Names its team.", by=None)
    assert (len(counting_answers(study)), plan_of(study)) == (4, Plan(4, 4, 2))
    assert Counter(each.state for each in all_answers(study)) == {"counts": 4, "retired": 4}


def test_the_number_of_answers_cannot_follow_the_result():
    study = make_comparison(teams=2, items=1, state="draft")
    change_settings(study, by=None, ratings_per_clip=5)
    open_study(study, by=None)
    for change in ({"ratings_per_clip": 6}, {"level_loudness": False}):
        with pytest.raises(InputError, match="does not let"):
            change_settings(study, by=None, **change)
    with pytest.raises(InputError, match="fixed beforehand"):
        ask_for_more(study.clips.get(kind=Kind.REAL), by=None)
    close_study(study, by=None)
    with pytest.raises(InputError, match="stays closed"):
        open_study(study, by=None)


@pytest.mark.parametrize("method", ["preference", "mushra"])
def test_checks_are_trials_too_and_tell_an_attentive_rater_from_one_who_is_not(method):
    checks = {"gold_percent": 25, "trap_percent": 25, "repeat_percent": 25}
    study = make_comparison(method, teams=2, items=20, seconds=2, design={"ratings_per_trial": 2}, **checks)
    attentive, idle = add_rater(study), add_rater(study)

    def listen(assignment):
        lead = assignment.clip
        altered = {lead.team.name: 0} if lead.damage else {lead.team.name: 100} if lead.trap_answer else {}
        return by_merit(MERITS | altered)(assignment)

    done = work_on_trials(study, attentive, listen)
    work_on_trials(study, idle, lambda assignment: [60] * 5 if method == "mushra" else -1)

    assert {each.kind for each in done} == {Kind.REAL, Kind.GOLD, Kind.TRAP, Kind.REPEAT}
    assert len(counting_answers(study)) == 40
    report = report_rater(study, attentive)
    assert [(each.missed, each.total > 0) for each in vars(report.checks).values()] == [(0, True)] * 3
    assert report.concerns == []
    kinds = {concern.kind for concern in report_rater(study, idle).concerns}
    assert kinds >= ({"reference", "traps", "gold"} if method == "mushra" else {"one_side"})


@pytest.mark.parametrize("method", ["cmos", "mushra"])
def test_a_practice_trial_gives_its_answers_in_the_order_shown(method):
    def right(shown):
        return (
            [{"Basalt": 70, HIDDEN: 100}.get(name) for name in shown]
            if method == "mushra"
            else 4 * (shown[1] == "Basalt") - 2
        )

    study = make_comparison(method, teams=2, items=1)
    lead = study.clips.get(kind=Kind.REAL)
    mark_example_clip(lead, {D3: right(systems_shown(Assignment(clip=lead, order=organizers_order(lead))))})
    for _ in range(3):
        assignment = first_in_hand(study)
        assert present(assignment).practice.expected == {D3: right(systems_shown(assignment))}
