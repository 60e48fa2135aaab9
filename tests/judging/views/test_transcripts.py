import pytest

from challenge.jobs.execution import run_due_jobs
from challenge.jobs.runs import start_run
from judging.domain.transcriber_choice import choose_transcriber, chosen_transcriber
from judging.speech.transcribers import Transcriber
from tests.fixtures.browser import serious_accessibility_findings
from tests.fixtures.forms import hidden_inputs
from tests.fixtures.stand_in_transcriber import transcription_server

KEY = "sk-very-secret"


def test_only_a_site_administrator_chooses_the_transcriber(small, member, client_of):
    choose_transcriber("parakeet", "http://private.invalid/v1", KEY)
    organizer = client_of(member(small))
    assert organizer.post("/transcriber/", {"model": "other"}).status_code == 403
    page = organizer.get(f"/c/{small.slug}/transcripts/").text
    assert "parakeet" in page
    assert KEY not in page
    assert "private.invalid" not in page


def test_a_key_is_never_shown_and_never_follows_a_new_address(administrator, client_of):
    client = client_of(administrator)
    with transcription_server() as first, transcription_server(lambda seconds: (401, "")) as second:
        page = client.post("/transcriber/", {"model": "a", "url": first.url, "key": KEY}, follow=True).text
        assert "The server answered a test" in page
        assert KEY not in page
        client.post("/transcriber/", {"model": "b", "url": first.url})
        assert "refused the key" in client.post("/transcriber/", {"model": "b", "url": second.url}, follow=True).text
    assert [request["key"] for request in first.requests + second.requests] == [f"Bearer {KEY}"] * 2 + [None]


def test_an_address_without_a_scheme_is_refused(administrator, client_of):
    assert "must begin with" in client_of(administrator).post("/transcriber/", {"model": "a", "url": "gpu:8000"}).text
    assert chosen_transcriber() is None


def test_removing_the_choice_returns_to_the_environment(administrator, client_of, monkeypatch):
    monkeypatch.setenv("HUMDIAL_ASR_MODEL", "openai/whisper-base")
    choose_transcriber("openai/whisper-tiny")
    assert chosen_transcriber() == Transcriber("openai/whisper-tiny")
    client_of(administrator).post("/transcriber/", {"forget": ""})
    assert chosen_transcriber() == Transcriber("openai/whisper-base")


@pytest.mark.browser
def test_an_administrator_plugs_in_a_server(transactional_db, small, administrator, page_of):
    page = page_of(administrator)
    page.goto(f"/c/{small.slug}/transcripts/")
    page.get_by_role("link", name="Choose the transcriber").click()
    with transcription_server() as server:
        page.get_by_label("Model").fill("parakeet")
        page.get_by_label("Address of a transcription server").fill(server.url)
        page.get_by_role("button", name="Save").click()
        page.get_by_text("The server answered a test").wait_for()
        assert serious_accessibility_findings(page) == []
        start_run(small)
        run_due_jobs()
    page.goto(f"/c/{small.slug}/transcripts/")
    assert page.get_by_role("row", name="Attentive").locator(".num").all_inner_texts() == ["2", "0", "2"]
    assert serious_accessibility_findings(page) == []


@pytest.mark.postgresql
def test_a_stale_save_does_not_undo_another_choice(administrator, client_of):
    client = client_of(administrator)
    opened = hidden_inputs(client.get("/transcriber/"))
    choose_transcriber("theirs")
    refused = client.post("/transcriber/", {**opened, "model": "mine"})
    assert "Nothing was saved" in refused.text
    assert chosen_transcriber() == Transcriber("theirs")
    client.post("/transcriber/", {**hidden_inputs(refused), "model": "mine"})
    assert chosen_transcriber() == Transcriber("mine")
