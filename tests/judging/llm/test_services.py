"""The client against a stand-in that behaves as each named service is documented to."""

import json
from dataclasses import replace

import pytest

from benchmarks.harness.stand_in_judge import FORBIDDEN, StandInJudge, audio_of
from challenge.services.completions import as_one_body
from challenge.services.http import Misconfigured, Rejected, Throttled, Unavailable
from judging.domain.judge_requests import check_endpoint
from judging.llm.client import Client, Endpoint, NeedsAudio
from judging.llm.dialect import Dialect
from tests.fixtures.judge_client import QUESTION, SPOKEN, client_of


def settle(client, judge, question):
    """The one request that a question takes once the client has learnt the server's ways."""
    for _ in range(3):
        assert json.loads(client.complete(question).text)["scores"]
    del judge.requests[:]
    client.complete(question)
    (request,) = judge.requests
    return request


def test_a_model_that_can_speak_is_asked_for_text_only():
    with StandInJudge(server="vllm-omni") as judge:
        assert json.loads(client_of(judge).complete(QUESTION).text)["scores"]
    assert [request["modalities"] for request in judge.requests] == [["text"]]


def test_streamed_speech_is_not_taken_for_text():
    with StandInJudge(server="vllm-omni") as judge:
        client = client_of(judge)
        client.dialect = Dialect(modalities=False, stream=True)
        assert json.loads(client.complete(QUESTION).text)["scores"]


@pytest.mark.parametrize("explains", [True, False])
def test_modalities_are_dropped_where_they_are_refused_and_the_schema_is_kept(explains):
    with StandInJudge(refuses=("modalities", "stream"), explains=explains) as judge:
        request = settle(client_of(judge), judge, QUESTION)
    assert "modalities" not in request
    assert request["response_format"]["type"] == "json_schema"


@pytest.mark.parametrize("formats", [("json_schema",), ("json_object",), ()])
@pytest.mark.parametrize("question", [QUESTION, SPOKEN], ids=["text", "audio"])
def test_streaming_and_data_urls_are_found_without_a_hint_and_nothing_else_is_given_up(question, formats):
    with StandInJudge(server="dashscope", formats=formats, explains=False) as judge:
        client = client_of(judge)
        request = settle(client, judge, question)
        completion = client.complete(question)
    assert (request["stream"], request["modalities"]) == (True, ["text"])
    assert request.get("response_format", {}).get("type") == next(iter(formats), None)
    assert [part["input_audio"]["data"] for part in audio_of(request)] == ["data:;base64,UklGRg=="] * question.has_audio
    assert (completion.model, completion.prompt_tokens, completion.cut_off) == ("stand-in", 100, False)


@pytest.mark.parametrize(
    "words", ["only support stream mode", "multimodal: invalid input_audio", "bad response_format"]
)
def test_no_wording_of_a_refusal_leads_the_search_astray(words, monkeypatch):
    monkeypatch.setattr("benchmarks.harness.stand_in_judge.UNEXPLAINED", words)
    with StandInJudge(server="dashscope", audio=("input_audio", "audio_url")) as judge:
        assert audio_of(settle(client_of(judge), judge, SPOKEN))


@pytest.mark.parametrize(("question", "most"), [(QUESTION, 7), (SPOKEN, 9)], ids=["text", "audio"])
def test_a_request_that_is_always_refused_is_given_up_and_teaches_nothing(question, most):
    with StandInJudge() as judge:
        judge.faults += ["400"] * 99
        client = client_of(judge)
        with pytest.raises(Rejected, match="HTTP 400"):
            client.complete(question)
    assert (len(judge.requests), client.dialect) == (most, Dialect())


@pytest.mark.parametrize("fault", ["broken-stream", "late-502"])
def test_a_stream_that_fails_after_its_scores_gives_no_verdict(fault):
    with StandInJudge(server="dashscope") as judge, pytest.raises(Unavailable):
        client = client_of(judge)
        client.dialect = Dialect(stream=True)
        judge.faults.append(fault)
        client.complete(QUESTION)


@pytest.mark.parametrize(("server", "error"), [("dashscope", Throttled), ("plain", Misconfigured)])
def test_a_limit_on_tokens_a_minute_is_told_from_an_empty_account(server, error):
    with StandInJudge(server=server) as judge, pytest.raises(error):
        client = client_of(judge)
        client.complete(QUESTION)
        judge.faults.append("quota")
        client.complete(QUESTION)


def test_a_flagged_input_is_rejected_at_once_with_the_reason():
    with StandInJudge(server="openrouter") as judge, pytest.raises(Rejected, match=r"would not look.*violence"):
        client_of(judge).complete(replace(QUESTION, parts=(FORBIDDEN,)))
    assert len(judge.requests) == 1


@pytest.mark.parametrize(("refusals", "error"), [(1, Rejected), (2, Misconfigured)])
def test_an_unexplained_403_blames_the_key_only_if_a_harmless_request_gets_it_too(refusals, error):
    with StandInJudge() as judge, pytest.raises(error):
        judge.faults += ["403"] * refusals
        client_of(judge).complete(QUESTION)


@pytest.mark.parametrize(
    ("status", "error"),
    [(401, Misconfigured), (402, Misconfigured), (413, Rejected), (429, Throttled), (502, Unavailable)],
)
def test_the_code_in_the_body_of_a_200_counts_as_the_status(status, error):
    with StandInJudge(server="openrouter") as judge, pytest.raises(error) as raised:
        judge.faults.append(f"late-{status}")
        client_of(judge).complete(QUESTION)
    assert type(raised.value) is error


def test_words_that_come_with_a_failure_are_no_answer():
    choice = {"message": {"content": '{"scores": {"d": 1}}'}, "finish_reason": "error", "error": {"code": 502}}
    assert json.loads(as_one_body(json.dumps({"choices": [choice]}))) == {"error": {"code": 502}}


def test_a_model_that_needs_audio_is_recognised_by_one_request():
    with StandInJudge(server="openai-audio") as judge:
        with pytest.raises(NeedsAudio, match="choose another judge"):
            client_of(judge).complete(QUESTION)
        assert len(judge.requests) == 1
        assert json.loads(client_of(judge).complete(SPOKEN).text)["scores"]
        check_endpoint(Endpoint(judge.url, judge.model))


def test_a_bad_proxy_stops_the_run_with_a_plain_message(monkeypatch):
    monkeypatch.setenv("all_proxy", "socks://127.0.0.1:1")
    monkeypatch.setenv("no_proxy", "localhost")
    with pytest.raises(Misconfigured, match="proxy settings"):
        Client(Endpoint("https://judge.invalid/v1", "model"))  # It fails before anything is sent.
