"""Live systems in the browser and the API."""

import json
import os
import re

import psutil
import pytest
from django.urls import reverse
from playwright.sync_api import expect
from rest_framework.test import APIClient

from annotation.domain.blinding.cards import present_clip
from annotation.models import Clip, Study
from benchmarks.harness.stand_in_chat import StandInChat
from benchmarks.installation import wait_for
from challenge.accounts.links import issue_link
from challenge.domain.challenges import create_challenge
from challenge.jobs.execution import run_due_jobs
from challenge.models import Response
from challenge.protocol import read_protocol_source
from challenge.storage.encryption import decrypt
from driving.domain.systems import save_system
from driving.models import LiveSystem
from humdial.demo.challenges import import_corpus
from humdial.domain.doctor import Failures, check_systems
from scoring.domain.exports.live_record import gather_record
from scoring.domain.exports.method import describe_method
from tests.fixtures.benchmark_files import write_json
from tests.fixtures.browser import serious_accessibility_findings
from tests.fixtures.forms import hidden_inputs
from tests.fixtures.live_systems import KEY

USUAL = {"name": "Talker", "model": "stand-in", "concurrency": 1, "timeout": 60}


def api_of(user):
    client = APIClient()
    client.force_authenticate(user)
    return client


def test_only_kinds_that_suit_the_protocol_are_offered(chat_system, administrator, client_of):
    track2 = create_challenge("Duplex", read_protocol_source("humdial-track2"))
    client, add = client_of(administrator), reverse("system-add", args=[track2.slug])
    assert re.findall(r"\?kind=([\w-]+)", client.get(add).text) == ["realtime", "openai-live", "gemini-live", "moshi"]
    for kind in ("chat", "command"):
        client.post(f"{add}?kind={kind}", USUAL | {"name": "Other", "url": chat_system.url, "options": "{}"})
    assert LiveSystem.objects.count() == 1
    assert "Talker" not in client.get(reverse("systems", args=[track2.slug])).text
    refusal = client.post(reverse("system-detail", args=[track2.slug, chat_system.pk]), {"team": "Talker"})
    assert "listens while it speaks" in refusal.text
    assert not track2.teams.filter(name="Talker").exists()


def test_each_key_stays_with_its_host_and_never_comes_back(unanswered, administrator, client_of, member):
    client = client_of(administrator)
    typed = USUAL | {"url": "http://127.0.0.1:9/v1", "speech_url": "http://127.0.0.1:8/v1", "speech_model": "voice"}
    client.post(reverse("system-add", args=[unanswered.slug]) + "?kind=cascade", typed | {"new_speech_key": KEY})
    system = LiveSystem.objects.get()
    assert (KEY in system.speech_key, decrypt(system.speech_key), system.key) == (False, KEY, "")
    url = reverse("system-settings", args=[unanswered.slug, system.pk])
    page = client.get(url)
    assert ("http://127.0.0.1:8/v1" in page.text, KEY in page.text, "encrypted:" in page.text) == (True, False, False)

    typed |= hidden_inputs(page)
    assert "another host" in client.post(url, typed | {"speech_url": "http://localhost:8/v1"}).text
    assert "Leave passwords" in client.post(url, typed | {"speech_url": "http://127.0.0.1:8/v1?api_key=1"}).text
    assert client.post(url, typed | {"url": "http://localhost:9/v1"}).status_code == 302
    assert decrypt(LiveSystem.objects.get().speech_key) == KEY
    assert "changed after you opened" in client.post(url, typed | {"voice": "another"}).text

    organizer = client_of(member(unanswered))
    for page in (
        reverse("systems", args=[unanswered.slug]),
        reverse("system-detail", args=[unanswered.slug, system.pk]),
    ):
        assert "localhost:9" not in organizer.get(page).text


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"kind": "command", "options": {"command": "true"}}, "Only the operator"),
        ({"kind": "python"}, "is not one of"),
        ({"kind": "realtime", "url": "ws://me:secret@127.0.0.1:9"}, "Leave passwords"),
        ({"url": "file:///tmp/x"}, "must look like"),
        ({"key": "two words"}, "holds a space"),
        ({"options": [1]}, "JSON object"),
        ({"options": {"command": "true"}}, "command"),
        ({"concurrency": 0}, "from 1 to"),
    ],
)
def test_the_api_refuses_bad_settings(chat_system, administrator, change, cause):
    api, before = api_of(administrator), list(LiveSystem.objects.values())
    added = api.post("/api/v1/systems/", USUAL | {"name": "B", "kind": "chat", "url": chat_system.url} | change, "json")
    changed = api.patch(f"/api/v1/systems/{chat_system.pk}/", change, "json")
    assert [(each.status_code, cause in each.text) for each in (added, changed)] == [(400, True)] * 2
    assert list(LiveSystem.objects.values()) == before


def test_the_api_adds_tests_and_drives_a_system(unanswered, chat_server, administrator, member):
    body = USUAL | {"kind": "chat", "url": chat_server.url, "key": KEY}
    added = api_of(administrator).post("/api/v1/systems/", body, "json")
    assert (added.status_code, "key" in added.json()) == (201, False)
    api, base, system = api_of(member(unanswered)), f"/api/v1/challenges/{unanswered.slug}/", added.json()["id"]
    assert api.post(f"{base}live-systems/{system}/test/").status_code == 202
    run_due_jobs()
    (listed,) = api.get(f"{base}live-systems/").json()
    assert (listed["test"]["reply"]["text"], "url" in listed) == ("This is simulated reply number 1.", False)
    assert api.get(f"{base}live-systems/{system}/test/audio/").content.startswith(b"RIFF")
    assert api.get(f"{base}live-systems/{system}/estimate/").json()["total"] == 6

    team = api.post(f"{base}teams/", {"name": "Talker"}, "json").json()["id"]
    drive = f"{base}drives/{api.post(f'{base}drives/', {'system': system, 'team': team}, 'json').json()['id']}/"
    assert api.patch(drive, {"state": "paused"}, "json").json()["state"] == "paused"
    run_due_jobs()
    assert len(chat_server.requests) == 1
    api.patch(drive, {"state": "running"}, "json")
    run_due_jobs()
    submission = api.get(f"{base}submissions/{api.get(drive).json()['submission']}/").json()
    assert (submission["counts"], submission["drive"]["origin"]) == (True, "server")


def test_a_simulated_user_is_marked_for_organizers_raters_and_readers(chat_system, member, client_of, tmp_path):
    write_json(tmp_path / "testset/en.jsonl", [{"id": "x", "task": "dialogue", "profile": {"goal": "be heard"}}])
    (tmp_path / "submissions").mkdir()
    challenge = import_corpus("Interactive", "multi-bench", tmp_path)
    client, page = client_of(member(challenge)), reverse("system-detail", args=[challenge.slug, chat_system.pk])
    assert "must add a cascade" in client.get(page).text
    answer = json.dumps({"state": "closed", "emotion": "sad", "line": "I lost my job."})
    with StandInChat(words=lambda messages: answer) as server:
        player = LiveSystem.objects.create(name="Player", kind="cascade", url=server.url, model="stand-in")
        client.post(page, {"team": "Talker", "simulated_user": player.pk})
        run_due_jobs()
    response = Response.objects.get(item__key="x/01")
    shown = client.get(reverse("response-evidence", args=[challenge.slug, response.pk])).text
    assert re.search(r"User <span[^>]*>Simulated</span>.*?I lost my job", shown, re.DOTALL)
    dimensions = [each.key for each in challenge.protocol.dimensions_of(response.item.task)]
    card = present_clip(
        Study(challenge=challenge), Clip(item=response.item, response=response, dimensions=dimensions, language="en")
    )
    assert card.turns[0].note == "Simulated · sad"
    assert "Simulated by a model" in dict(describe_method(gather_record(challenge)))["Talker · User"]


def test_a_failed_test_says_why_until_the_settings_change(unanswered, chat_system, member, client_of):
    client, page = client_of(member(unanswered)), reverse("system-detail", args=[unanswered.slug, chat_system.pk])
    save_system(chat_system, {"key": "sk-the-wrong-key"})
    client.post(reverse("system-test", args=[unanswered.slug, chat_system.pk]))
    run_due_jobs()
    text = client.get(page).text
    assert ("refused the key" in text, "sk-the-wrong-key" in text) == (True, False)
    save_system(LiveSystem.objects.get(), {"key": KEY})
    assert "Test it again" in client.get(page).text


def test_the_doctor_names_a_system_whose_key_another_installation_encrypted(chat_system):
    assert "Talker" in check_systems()
    LiveSystem.objects.update(key="encrypted:by-another")
    with pytest.raises(Failures, match="Talker: The stored key"):
        check_systems()


@pytest.mark.browser
def test_a_system_is_added_heard_and_driven_although_its_worker_is_killed(
    this_installation, unanswered, administrator, chat_server, new_page
):
    link = issue_link(unanswered.memberships.create(user=administrator, role="organizer"), by=None)
    with this_installation.serving() as server:
        page = new_page(server.url)
        page.goto(link)
        page.wait_for_url("**/c/**")
        page.goto(reverse("systems", args=[unanswered.slug]))
        page.get_by_role("link", name="Add a system").click()
        page.get_by_role("link", name="Chat with audio").click()
        for name, value in {"name": "Talker", "url": chat_server.url, "model": "stand-in", "new_key": KEY}.items():
            page.fill(f"[name={name}]", value)
        page.get_by_label("Sessions at once").fill("1")
        assert serious_accessibility_findings(page) == []
        page.get_by_role("button", name="Save").click()

        page.get_by_role("button", name="Test this system").click()
        expect(page.get_by_text("This is simulated reply number 1.")).to_be_visible()
        page.wait_for_function("() => document.querySelector('audio').duration > 0")
        web = psutil.Process(server.process.pid)
        (worker,) = [child for child in web.children() if "--queue=drive" in child.cmdline()]
        (other,) = set(web.children()) - {worker}
        if os.name == "posix":
            assert worker.nice() == web.nice() <= other.nice()

        chat_server.faults += ["", "", "", "", "hang"]
        page.get_by_label("Make it the baseline").check()
        page.get_by_role("button", name="Start the drive").click()
        expect(page.get_by_text("1 / 6")).to_be_visible()
        wait_for(lambda: len(chat_server.requests) == 6)
        worker.kill()
        page.get_by_role("link", name="Open the submission").click()
        expect(page.get_by_text("This server drove the system")).to_be_visible()
        assert KEY not in server.output
    assert len(chat_server.requests) - len({str(request.body) for request in chat_server.requests}) == 1
    assert unanswered.teams.get().status == "baseline"
