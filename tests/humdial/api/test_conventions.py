import json
import re
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.utils import timezone
from jsonschema import Draft7Validator
from rest_framework.test import APIClient
from rest_framework.throttling import UserRateThrottle

from challenge.accounts.links import issue_link, revoke_links
from challenge.jobs.execution import run_due_jobs
from humdial.models import ApiToken

BASE = "/api/v1/challenges/track-i/"


def test_a_token_from_the_page_is_stored_hashed_and_stops_when_revoked(track1, member, client_of):
    browser = client_of(member(track1))
    secret = re.search(r"hd_[\w-]+", browser.post("/account/tokens/", {"name": "CI", "days": 5}).text)[0]
    api = APIClient(headers={"Authorization": f"Bearer {secret}"})
    assert api.get(BASE).json()["protocol"] == "humdial-track1"
    assert secret not in str(ApiToken.objects.values().get()) + browser.get("/account/tokens/").text
    browser.post(f"/account/tokens/{ApiToken.objects.get().pk}/revoke/")
    assert api.get(BASE).status_code == 401


def test_a_token_expires(api):
    ApiToken.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert api.get(BASE).status_code == 401


def test_a_token_does_not_outlive_the_link_with_which_it_was_made(track1, member, api_of, client):
    user = member(track1)
    client.get(issue_link(user.memberships.get(), by=None))
    api = api_of(user)
    revoke_links(user.memberships.get(), by=None)
    assert api.get(BASE).status_code == 401


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "code"),
    [
        ("GET", "/api/v1/nowhere/", "", 404, "not_found"),
        ("GET", BASE + "releases/x%0A/", "", 404, "not_found"),
        ("GET", BASE + "teams/99999999999999999999/", "", 404, "not_found"),
        ("GET", BASE + "ratings/?team=x", "", 400, "invalid"),
        ("GET", BASE + "exports/doc/", "", 400, "invalid"),
        ("DELETE", BASE + "teams/", "", 405, "method_not_allowed"),
        ("POST", "/api/v1/challenges/", "{}", 403, "forbidden"),
        ("POST", BASE + "testset/", '{"path": "/"}', 403, "forbidden"),
        ("POST", BASE + "teams/", "{", 400, "invalid"),
        ("POST", BASE + "teams/", "[" * 100_000, 400, "invalid"),
        ("POST", BASE + "teams/", '{"name": "aurora"}', 400, "invalid"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_errors_have_one_shape(api, method, path, body, status, code):
    response = api.generic(method, path, body, "application/json")
    error = response.json()["error"]
    assert (response.status_code, error["code"], list(error)) == (status, code, ["code", "message", "problems"])


@pytest.mark.parametrize(
    ("path", "body", "field"),
    [
        (BASE + "members/", r'{"name": "Ann", "role": "\ud800"}', "role"),
        (BASE + "errata/correct/", r'{"item": "x", "reason": "y", "values": {"\u0000": 1}}', "values"),
        (BASE + "errata/correct/", '{"item": "x", "reason": "y", "values": {"a": [1e999]}}', "values"),
    ],
)
def test_what_no_database_takes_is_refused_by_its_field(api, path, body, field):
    response = api.generic("POST", path, body, "application/json")
    assert (response.status_code, response.json()["error"]["problems"][0]["file"]) == (400, field)


def test_json_inside_a_form_is_checked_too_and_a_typed_backslash_is_no_escape(api):
    refused = api.post(BASE + "ratings/", {"path": "x", "columns": r'{"\u0000": "rater"}'})
    assert refused.json()["error"]["problems"][0]["file"] == "columns"
    assert api.post(BASE + "teams/", {"name": r"\u0000"}).json()["name"] == r"\u0000"


def test_a_form_loses_no_object_and_turns_no_switch_off_by_leaving_it_out(api, track1):
    refused = api.post(BASE + "testset/", {"file": SimpleUploadedFile("t.zip", b"PK"), "options": '{"id": "qid"}'})
    assert (refused.status_code, "options.KEY" in refused.text) == (400, True)
    job = api.post(BASE + "testset/", {"file": SimpleUploadedFile("t.zip", b"PK"), "options.id": "qid"}).json()["id"]
    assert track1.jobs.get(pk=job).payload["options"] == {"id": "qid"}

    assert api.post(BASE + "crowds/", {"batch_clips": 5}).json()["is_open"] is True
    reply = track1.teams.get(name="Cinder").responses.get(item__key="task3_3_zh_0001_0001")
    assert api.post(f"{BASE}responses/{reply.pk}/language/", {"reason": "Which way?"}).status_code == 400


def test_an_error_names_the_field_and_speaks_the_reader_s_language(api):
    assert api.post(BASE + "teams/", {}, format="json").json()["error"]["problems"][0]["file"] == "name"
    refusal = api.post(BASE + "teams/", {"name": "Aurora"}, headers={"Accept-Language": "zh-CN"})
    assert refusal.json()["error"]["message"] == "已有名为“Aurora”的队伍。"


def test_options_names_the_fields_of_a_post(api):
    assert list(api.options(BASE + "judged-pairs/").json()["actions"]["POST"]) == ["study", "judge"]


def test_lists_are_paged_and_filtered(api, track1):
    team = track1.teams.get(name="Cinder").pk
    page = api.get(BASE + "responses/", {"team": team, "language": "zh", "page_size": 4}).json()
    assert (page["count"], len(page["results"]), page["results"][0]["faults"]) == (9, 4, ["wrong_language"])
    assert api.get(page["next"]).json()["results"][0]["id"] > page["results"][-1]["id"]


def test_too_many_requests_are_told_when_to_come_back(api, monkeypatch):
    monkeypatch.setitem(UserRateThrottle.THROTTLE_RATES, "user", "2/minute")
    responses = [api.get(BASE) for _ in range(3)]
    assert [response.status_code for response in responses] == [200, 200, 429]
    assert int(responses[-1]["Retry-After"]) > 0


def test_the_schema_is_valid_and_open_to_all(client, db, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert "/api/v1/challenges/{slug}/leaderboard/" in client.get("/api/v1/schema/").json()["paths"]


@pytest.mark.parametrize(("path", "suffix"), [("raters/", ""), ("inputs/", ""), ("exports/{suffix}/", "json")])
def test_answers_keep_to_the_schema(api, path, suffix):
    """Each of these once did not."""
    api.post(BASE + "raters/", {"name": "Ann", "language": "en"})
    schema = api.get("/api/v1/schema/").json()
    response = api.get(BASE + path.format(suffix=suffix))
    described = schema["paths"]["/api/v1/challenges/{slug}/" + path]["get"]["responses"][str(response.status_code)]
    shape = {**next(iter(described["content"].values()))["schema"], "components": schema["components"]}
    body = json.loads(response.getvalue())
    # OpenAPI's "nullable" is not JSON Schema's.
    assert [error.message for error in Draft7Validator(shape).iter_errors(body) if error.instance is not None] == []


@pytest.mark.parametrize("path", ["inputs/", "submissions/{id}/description/"])
@pytest.mark.parametrize(("headers", "status"), [({}, 200), ({"Range": "bytes=2-"}, 206)])
def test_downloads_have_the_type_that_the_schema_gives(api, track1, path, headers, status):
    submission = track1.teams.first().submission_id
    api.post(f"{BASE}submissions/{submission}/description/", {"file": SimpleUploadedFile("d.pdf", b"%PDF-1.4")})
    api.get(BASE + "inputs/")
    run_due_jobs()
    response = api.get(BASE + path.format(id=submission), headers=headers)
    described = api.get("/api/v1/schema/").json()["paths"]["/api/v1/challenges/{slug}/" + path]["get"]["responses"]
    assert response.status_code == status
    assert list(described[str(status)]["content"]) == [response["Content-Type"]]
