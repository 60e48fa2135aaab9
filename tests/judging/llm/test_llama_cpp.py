"""Against a real llama.cpp server, with a model that speaks the protocol but is too small to judge."""

import pytest

from benchmarks.llama import KEY, SMALLEST_MODEL, LlamaServer, gguf_model
from benchmarks.services import find_program
from challenge.common.problems import Message
from challenge.models import Response, Run
from judging.domain.verdicts import counting_verdicts
from judging.models import Judge, Verdict


@pytest.fixture(scope="module")
def llama_url(tmp_path_factory):
    if not find_program("llama-server"):
        pytest.skip("llama.cpp (llama-server) is not on the PATH")
    with LlamaServer(tmp_path_factory.mktemp("llama") / "server", gguf_model(SMALLEST_MODEL)) as server:
        yield server.url


@pytest.fixture
def llama(llama_url, settings, db):
    settings.HUMDIAL_JUDGE_URL, settings.HUMDIAL_JUDGE_MODEL, settings.HUMDIAL_JUDGE_KEY = llama_url, "local", KEY
    Judge.objects.create(name="local", model="local", from_environment=True, max_tokens=96, timeout=900)


def test_it_scores_all_three_tasks_under_the_schema(llama, track1, run_judge):
    replies = Response.objects.filter(team__name="Aurora")
    kinds = [("task1", "en"), ("task2", "en"), ("task3", "zh")]
    kept = [replies.filter(item__task=task, item__language=language).first().pk for task, language in kinds]
    Response.objects.exclude(pk__in=kept).update(current=False)
    assert run_judge(track1).state == Run.State.DONE
    assert set(counting_verdicts(track1)) == set(kept)
    for verdict in Verdict.objects.filter(status="scored"):
        assert verdict.settings["response_format"] == "json_schema"
        assert verdict.prompt_tokens > 100 and verdict.completion_tokens > 10


@pytest.mark.parametrize(
    ("setting", "value", "words"),
    [("HUMDIAL_JUDGE_KEY", "wrong", "refused the key"), ("HUMDIAL_JUDGE_AUDIO", True, "does not take audio")],
)
def test_its_refusals_stop_the_run(llama, one_reply, track1, run_judge, settings, setting, value, words):
    setattr(settings, setting, value)
    assert words in str(Message.from_json(run_judge(track1).error))
