from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from benchmarks.harness.stand_in_judge import StandInJudge, audio_of
from benchmarks.installation import free_port
from challenge.common.problems import InputError
from challenge.services.http import Misconfigured, Rejected, Unavailable, Unreachable, read_retry_after
from judging.domain.judge_requests import ask_json, check_endpoint
from judging.llm.client import (
    Client,
    Endpoint,
    chat_url,
)
from judging.llm.dialect import Dialect
from tests.fixtures.judge_client import QUESTION, SPOKEN, client_of


@pytest.mark.parametrize(
    ("formats", "tried"),
    [
        (("json_schema",), ["json_schema"]),
        (("json_object",), ["json_schema", "json_object"]),
        ((), ["json_schema", "json_object", "text"]),
    ],
)
def test_it_falls_back_from_a_schema_once_and_remembers(formats, tried):
    with StandInJudge(formats=formats) as judge:
        client = client_of(judge)
        client.complete(QUESTION)
        completion = client.complete(QUESTION)
    sent = [request.get("response_format", {"type": "text"})["type"] for request in judge.requests]
    assert sent == [*tried, tried[-1]]
    assert completion.settings["response_format"] == tried[-1]


def test_refused_parameters_are_renamed_or_dropped_and_the_settings_say_so():
    with StandInJudge(refuses=("max_tokens", "temperature")) as judge:
        completion = client_of(judge).complete(QUESTION)
    assert completion.settings == {"max_completion_tokens": 100, "top_k": 20, "response_format": "json_schema"}


def test_an_unexplained_refusal_does_not_cost_later_requests_their_schema():
    with StandInJudge() as judge:
        client = client_of(judge)
        judge.faults.append("400")
        formats = [client.complete(QUESTION).settings["response_format"] for _ in range(2)]
    assert formats == ["json_object", "json_schema"]


@pytest.mark.parametrize(
    "words",
    [
        "This model's maximum context length is 128 tokens. However, you requested 150 tokens.",
        "The decoder prompt (length 150) is longer than the maximum model length of 128.",
        "Could not finish the message because max_tokens or model output limit was reached.",
    ],
)
def test_a_token_limit_that_does_not_fit_is_left_out_of_that_request_only(words):
    complaint = (400, words)
    with StandInJudge() as judge:
        judge.objection = lambda request, key: complaint if "max_tokens" in request else None
        client = client_of(judge)
        assert "max_tokens" not in client.complete(QUESTION).settings
        assert client.dialect == Dialect()
        judge.objection = lambda request, key: complaint
        with pytest.raises(Rejected, match=words[:15]):
            client_of(judge).complete(QUESTION)


def test_a_template_without_a_system_role_gets_one_message():
    dialect = Dialect().after("System role not supported", QUESTION)
    assert dialect.request("m", QUESTION)["messages"] == [
        {"role": "user", "content": f"{QUESTION.instructions}\n\nA reply."}
    ]


@pytest.mark.parametrize("kind", ["input_audio", "audio_url"])
def test_audio_goes_in_the_form_that_the_server_takes(kind):
    with StandInJudge(audio=(kind,)) as judge:
        client_of(judge).complete(SPOKEN)
    assert [part["type"] for part in audio_of(judge.requests[-1])] == [kind]


def test_audio_is_never_dropped_in_silence():
    with StandInJudge(audio=()) as judge, pytest.raises(Misconfigured, match="does not take audio"):
        client_of(judge).complete(SPOKEN)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"key": "sk-the-wrong-key"}, "refused the key"), ({"model": "other"}, "no model “other”")],
)
def test_a_wrong_key_or_model_is_named_without_quoting_the_key(change, message):
    with StandInJudge(key="sk-the-right-key") as judge, pytest.raises(Misconfigured, match=message) as raised:
        client_of(judge, **change).complete(QUESTION)
    assert len(judge.requests) == 1
    assert "sk-" not in str(raised.value)


def test_a_wrong_key_is_known_under_http_400_too():
    with (
        StandInJudge() as judge,
        pytest.raises(Misconfigured, match=r"refused the key \(HTTP 400\)\. Check the key\.$"),
    ):
        judge.objection = lambda request, key: (400, "Incorrect API key provided: sk***ey.")
        client_of(judge).complete(QUESTION)


def test_a_wrong_path_is_told_from_a_wrong_model():
    with StandInJudge() as judge, pytest.raises(Misconfigured, match="no chat endpoint"):
        client_of(judge, url=judge.url + "/api").complete(QUESTION)


@pytest.mark.parametrize(
    ("faults", "error"),
    [
        (["429"], Unavailable),
        (["500"], Unavailable),
        (["nothing"], Unavailable),
        (["hang"], Unavailable),
        (["trickle"], Unavailable),
        (["html"], Unavailable),
        (["402"], Misconfigured),
        (["413"], Rejected),
        (["400"] * 7, Rejected),
    ],
)
def test_failures_are_sorted_by_what_can_be_done_about_them(faults, error):
    with StandInJudge() as judge, pytest.raises(error):
        judge.faults += faults
        client_of(judge, timeout=0.2 if faults[0] in ("hang", "trickle") else 60).complete(QUESTION)


def test_nothing_listening_is_unreachable():
    with pytest.raises(Unreachable, match=r"127\.0\.0\.1"):
        Client(Endpoint(f"http://127.0.0.1:{free_port()}", "model")).complete(QUESTION)


def test_retry_after_is_read_in_both_forms():
    in_ten_minutes = format_datetime(datetime.now(UTC) + timedelta(minutes=10), usegmt=True)
    assert read_retry_after(in_ten_minutes) == pytest.approx(600, abs=120)
    assert [read_retry_after(text) for text in ("7", "-1", "1e9", "nan", "soon", "")] == [7, 0, 3600, None, None, None]


@pytest.mark.parametrize("address", ["http://h:8", "http://h:8/", " http://h:8/v1/", "http://h:8/v1/chat/completions"])
def test_an_address_may_be_copied_in_any_usual_form(address):
    assert chat_url(address) == "http://h:8/v1/chat/completions"


@pytest.mark.parametrize("address", ["", "localhost:8000", "file:///v1", "http://h:port", "http://me:secret@h/v1"])
def test_other_addresses_are_refused(address):
    with pytest.raises(Misconfigured):
        chat_url(address)


def test_asking_outside_a_run_needs_no_database_and_tries_again(stand_in):
    stand_in.faults.append("rubbish")
    assert set(ask_json(QUESTION.instructions, "Some text.", {"required": ["scores"]})["scores"]) == {"d"}
    assert len(stand_in.requests) == 2


def test_an_endpoint_can_be_checked(stand_in):
    check_endpoint(Endpoint(stand_in.url, stand_in.model, stand_in.key))
    with pytest.raises(InputError, match="refused the key"):
        check_endpoint(Endpoint(stand_in.url, stand_in.model))
