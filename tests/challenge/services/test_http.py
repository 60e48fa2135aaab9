import json
import os

import httpx
import pytest

from challenge.services.http import (
    Flagged,
    Misconfigured,
    NoCredit,
    Rejected,
    Throttled,
    Unavailable,
    WrongKey,
    make_client,
    may_use_proxy,
    read_server_reply,
)

ELSEWHERE = httpx.URL("https://judge.invalid/v1")  # nothing is ever sent to it
TIMEOUT = httpx.Timeout(1)
QUOTA = {"code": "insufficient_quota", "message": "You exceeded your current quota."}
TOKEN_LIMIT = {**QUOTA, "message": "You exceeded your current quota. See model-studio/error-code#token-limit"}
FLAGGED = {"code": 403, "message": "Flagged.", "metadata": {"flagged_input": "Insufficient balance. Invalid API key."}}


@pytest.fixture
def environment(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    return monkeypatch


@pytest.mark.parametrize("proxy", ["socks5://127.0.0.1:1", "socks5h://127.0.0.1:1", "http://127.0.0.1:1"])
def test_a_client_can_be_made_behind_any_usual_proxy(environment, proxy):
    environment.setenv("ALL_PROXY", proxy)
    with make_client(httpx.Client, ELSEWHERE, TIMEOUT) as client:
        assert client.trust_env


@pytest.mark.parametrize("proxy", ["socks://me:secret@127.0.0.1:1", "http://me:secret@127.0.0.1:port"])
def test_a_bad_proxy_is_named_without_its_password_and_does_not_hinder_a_local_server(environment, proxy):
    environment.setenv("all_proxy", proxy)
    with pytest.raises(Misconfigured, match=r"all_proxy.*socks5://") as raised:
        make_client(httpx.Client, ELSEWHERE, TIMEOUT)
    assert "secret" not in str(raised.value)
    make_client(httpx.Client, httpx.URL("http://localhost:8000"), TIMEOUT).close()


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1", "127.0.1.1", "[::1]", "0.0.0.0"])
def test_no_address_of_this_machine_goes_to_a_proxy(host):
    assert not may_use_proxy(httpx.URL(f"http://{host}:8000"))


@pytest.mark.parametrize(
    ("status", "error", "failure"),
    [
        (200, None, None),
        (200, {"message": "", "type": "", "code": None}, None),
        (200, {"message": "success", "code": 0}, None),
        (401, {}, WrongKey),
        (403, {"message": "Forbidden"}, WrongKey),
        (403, FLAGGED, Flagged),
        (400, {"code": "data_inspection_failed"}, Flagged),
        (429, QUOTA, NoCredit),
        (429, TOKEN_LIMIT, Throttled),
        (503, {}, Unavailable),
        (413, {}, Rejected),
        (200, FLAGGED, Flagged),
        (200, TOKEN_LIMIT, Throttled),
        (200, {"code": 402}, NoCredit),
        (200, {"code": "429"}, Throttled),
        (200, {"code": 400}, Rejected),
        (200, {"code": "invalid_parameter_error"}, Rejected),
        (200, {"code": "server_error"}, Unavailable),
        (200, "The model crashed.", Unavailable),
    ],
)
def test_a_failure_is_known_by_its_status_or_by_the_code_in_its_body(status, error, failure):
    assert read_server_reply(httpx.Response(status), json.dumps({"error": error}), "").failure is failure
