"""Two real web processes on one port and one PostgreSQL."""

import json
from contextlib import ExitStack, contextmanager

import httpx
import psutil
import pytest

from benchmarks.installation import Installation, wait_for
from benchmarks.services import Postgres, find_program, scratch_folder

API_RATE = 8
FILL = """
import json
from benchmarks.raters import open_to_panel
from humdial.domain.database import open_database
from humdial.domain.tokens import issue_token
from tests.fixtures.studies import make_study
open_database()
study = make_study(teams=2, items=2, languages=("en", "zh"))
tokens = [issue_token(User.objects.create(username=name, is_superuser=True), "Test", 1) for name in ("olga", "otto")]
print(json.dumps([study.challenge.slug, *open_to_panel(study, 1), *tokens]))
"""


@contextmanager
def paused(process):
    """Meanwhile the other process takes every new connection."""
    process.suspend()
    wait_for(lambda: process.status() == psutil.STATUS_STOPPED)
    try:
        yield
    finally:
        process.resume()


def further_processes(parent):
    """One that is forked but not yet started is left out: pausing it would hold up its parent too."""
    try:
        return [each for each in parent.children() if "--parent-socket" in " ".join(each.cmdline())]
    except psutil.NoSuchProcess:
        return []


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.cluster
def test_a_change_through_one_process_shows_at_once_in_the_other_and_both_live_and_die_together():
    if not find_program("initdb"):
        pytest.skip("PostgreSQL is not installed")
    with ExitStack() as stack:
        folder = stack.enter_context(scratch_folder())
        postgres = stack.enter_context(Postgres(folder / "pg"))
        site = Installation(folder / "home", {"DATABASE_URL": postgres.url, "HUMDIAL_API_RATE": str(API_RATE)})
        slug, link, token, unused_token = json.loads(site.manage("shell", "-v0", "-c", FILL))
        server = stack.enter_context(site.serving("--processes", 2, "--no-worker"))
        parent = psutil.Process(server.process.pid)
        [child] = wait_for(lambda: further_processes(parent))
        options = {"base_url": server.url, "timeout": 120, "limits": httpx.Limits(max_keepalive_connections=0)}
        rater = stack.enter_context(httpx.Client(**options))
        api = stack.enter_context(httpx.Client(**options, headers={"Authorization": f"Bearer {token}"}))
        base = f"/api/v1/challenges/{slug}/"

        def invite():
            person = {"name": "Ada", "role": "auditor"}
            return (
                api.post(f"{base}members/", json=person, headers={"Idempotency-Key": "once"}).raise_for_status().json()
            )

        with paused(child):
            rater.get(link, follow_redirects=True)
            rater.headers["X-CSRFToken"] = rater.cookies["csrftoken"]
            clip = rater.post(f"/c/{slug}/rate/clips/").json()["clips"][0]
            assert rater.get(clip["sound"]["url"]).status_code == 200
            before, invited = api.get(f"{base}leaderboard/").json(), invite()
        answer = {"scores": dict.fromkeys(clip["dimensions"], 4)}
        with paused(parent):
            assert rater.post(clip["rating_url"], json=answer).json()["progress"]["done"] == 1
            assert invite() == invited
            after = api.get(f"{base}leaderboard/").json()
        with paused(child):
            assert rater.post(clip["rating_url"], json=answer).json()["progress"]["done"] == 1
            assert api.get(f"{base}leaderboard/").json() == after != before
        with paused(parent):
            [listed] = api.get(f"{base}raters/").json()["results"]
            api.delete(f"{base}raters/{listed['id']}/link/").raise_for_status()
        with paused(child):
            assert rater.get(clip["sound"]["url"]).status_code == 302

        # The limit is for a minute, and a slow machine may have taken longer over the requests above.
        api.headers["Authorization"] = f"Bearer {unused_token}"
        for other, statuses in ((parent, [200] * (API_RATE - 1)), (child, [200, 429])):
            with paused(other):
                assert [api.get(base).status_code for _ in statuses] == statuses

        child.kill()
        [successor] = wait_for(lambda: set(further_processes(parent)) - {child}, what="another process")
        with paused(parent):
            assert rater.get("/health/").status_code == 200
        parent.kill()
        wait_for(lambda: not is_alive(successor), 30, "the child to end with its parent")


def test_several_processes_are_refused_on_sqlite(humdial, monkeypatch):
    monkeypatch.setattr("django.db.connection.vendor", "sqlite")
    result = humdial("serve", "--processes", 2)
    assert (result.exit_code, "Several web processes need PostgreSQL" in result.stderr) == (2, True)
