import pytest

from challenge.common.problems import InputError
from judging.domain.judges import add_comparison, make_official, simulated_judge
from judging.domain.verdicts import counting_verdicts, overrule
from judging.models import Verdict
from tests.fixtures.scored import record_verdict

pytestmark = pytest.mark.postgresql


@pytest.fixture
def judges(track1):
    first, second = simulated_judge("First"), simulated_judge("Second")
    make_official(track1, first)
    add_comparison(track1, second)
    return first, second


def score_of(challenge, response):
    verdict = counting_verdicts(challenge).get(response.pk)
    return verdict and verdict.scores["task3_d1"]


def test_only_the_official_judges_last_first_verdict_counts(track1, one_reply, judges):
    first, second = judges
    record_verdict(one_reply, second, {"task3_d1": 1})
    assert score_of(track1, one_reply) is None
    record_verdict(one_reply, first, {"task3_d1": 2})
    record_verdict(one_reply, first, {"task3_d1": 3})
    record_verdict(one_reply, first, {"task3_d1": 4}, repeat=1)
    Verdict.objects.create(response=one_reply, judge=first, source="judge", status="unscored")
    assert score_of(track1, one_reply) == 3


def test_each_task_can_have_its_own_official_judge(track1, one_reply, judges):
    first, second = judges
    record_verdict(one_reply, first, {"task3_d1": 2})
    record_verdict(one_reply, second, {"task3_d1": 5})
    make_official(track1, second, tasks=["task1"])
    assert score_of(track1, one_reply) == 2
    make_official(track1, second, tasks=["task3"])
    assert score_of(track1, one_reply) == 5
    assert first.appointments.get().official_tasks == ["task2"]


def test_an_overruling_outlasts_later_verdicts_and_is_logged(track1, one_reply, judges, member):
    record_verdict(one_reply, judges[0], {"task3_d1": 5, "task3_d2": 4})
    author = member(track1)
    ruling = overrule(one_reply, {"task3_d1": 1}, reason="It asks for a five.", author=author)
    record_verdict(one_reply, judges[0], {"task3_d1": 4})
    assert score_of(track1, one_reply) == 1
    assert ruling.scores == {"task3_d1": 1, "task3_d2": 4}
    assert Verdict.objects.count() == 3
    assert (track1.log.first().actor, track1.log.first().reason) == (author, "It asks for a five.")


@pytest.mark.parametrize(
    ("scores", "reason"),
    [
        ({"task3_d1": 6}, "why"),
        ({"task3_d1": True}, "why"),
        ({"task1_d1": 1}, "why"),
        ({}, "why"),
        ({"task3_d1": 1}, " "),
    ],
)
def test_an_overruling_needs_a_score_on_the_scale_and_a_reason(one_reply, scores, reason):
    with pytest.raises(InputError):
        overrule(one_reply, scores, reason=reason, author=None)
