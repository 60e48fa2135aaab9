"""Against a real server. HUMDIAL_TEST_LLAMA_SERVER names llama.cpp's program, and HUMDIAL_TEST_GGUF a text model."""

import os
import subprocess
from contextlib import suppress

import httpx
import pytest

from benchmarks.installation import free_port, kill_tree, wait_for
from challenge.models import Response, Run
from challenge.problems import Message
from judging.models import Judge, Verdict
from judging.verdicts import counting_verdicts

pytestmark = pytest.mark.optin
KEY = "sk-for-the-local-server"


@pytest.fixture(scope="module")
def llama_url():
    program, model = os.environ.get("HUMDIAL_TEST_LLAMA_SERVER"), os.environ.get("HUMDIAL_TEST_GGUF")
    if not (program and model):
        pytest.skip("HUMDIAL_TEST_LLAMA_SERVER and HUMDIAL_TEST_GGUF are not set")
    port = free_port()
    command = [program, "-m", model, "--host", "127.0.0.1", "--port", str(port), "--api-key", KEY, "-c", "4096"]
    server = subprocess.Popen([*command, "--parallel", "1", "--threads", "1"], stderr=subprocess.DEVNULL)

    def ready():
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success

    try:
        wait_for(ready, what="llama.cpp")
        yield f"http://127.0.0.1:{port}"
    finally:
        kill_tree(server)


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
