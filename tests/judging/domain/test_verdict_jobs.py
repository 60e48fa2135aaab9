"""Real processes: `humdial run` and its Celery worker."""

from benchmarks.harness.stand_in_judge import StandInJudge, material_of
from benchmarks.installation import kill_tree, wait_for
from judging.domain.judge_stage import list_cases
from judging.domain.verdicts import counting_verdicts
from judging.models import Verdict

CONCURRENCY = 3
BEFORE_THE_KILL = 10


def test_a_run_survives_kill_9_within_its_concurrency_and_repeats_no_finished_work(this_installation, track1):
    with StandInJudge() as judge:
        arrive = judge.arrive

        def hold_the_later_requests(request):
            if len(judge.requests) == BEFORE_THE_KILL:
                judge.gate.clear()
            return arrive(request)

        judge.arrive = hold_the_later_requests
        this_installation.variables |= {**judge.environment, "HUMDIAL_JUDGE_CONCURRENCY": str(CONCURRENCY)}
        first = this_installation.start("run", track1.name)
        try:
            wait_for(lambda: not judge.gate.is_set() and judge.in_flight == CONCURRENCY, what="a full pool")
        finally:
            kill_tree(first.process)
        finished = set(Verdict.objects.values_list("prompt", flat=True))
        assert 0 < len(finished) < len(list_cases(track1))
        asked_before = len(judge.requests)
        judge.arrive = arrive
        judge.gate.set()
        wait_for(lambda: judge.in_flight == 0)

        result = this_installation.run("run", track1.name)

    assert "Tokens used" in result.stdout
    assert len(counting_verdicts(track1)) == Verdict.objects.count() == len(list_cases(track1))
    assert judge.most_in_flight == CONCURRENCY
    later = [f"{each['messages'][0]['content']}\n\n{material_of(each)}" for each in judge.requests[asked_before:]]
    assert finished.isdisjoint(later)
