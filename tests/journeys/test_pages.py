"""What holds for every page."""

import os
from pathlib import Path

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.domain.panel.invitations import invite_rater
from challenge.accounts.members import add_member
from challenge.domain.imports import Source, queue_submission
from challenge.domain.teams import add_team
from challenge.jobs.execution import run_due_jobs
from challenge.jobs.runs import start_run
from judging.domain.judges import simulated_judge
from scoring.domain.releases.freeze import freeze_release
from tests.fixtures.browser import serious_accessibility_findings
from tests.fixtures.scored import rate_everything, record_verdict
from tests.journeys.routes import PAGE_AUDIENCES


def html_pages(world, client_of):
    """{(route, challenge): (role, url)} for all that answers a GET with a whole page. The leaderboard comes twice."""
    clients = {role: client_of(user) for role, user in world.people.items()}
    routes = [(name, None) for name in PAGE_AUDIENCES]
    routes += [(name, world.track2) for name in ("leaderboard", "leaderboard-uncertainty", "challenge-overview")]
    pages = {}
    for name, challenge in routes:
        roles = ("organizer", "administrator", "member", "rater", "actor")
        role = next(role for role in roles if role in PAGE_AUDIENCES[name])
        response = clients[role].get(url := world.url(name, challenge))
        is_download = "attachment" in response.headers.get("Content-Disposition", "")
        if (
            response.status_code == 200
            and not response.streaming
            and not is_download
            and b"<html" in response.content[:200]
        ):
            pages[name + ("-track2" if challenge else "")] = role, url
    return pages


def grow(world, track1_corpus, track2_corpus):
    for number in range(3):
        for challenge, package in (
            (world.track1, track1_corpus / "submissions/Cinder"),
            (world.track2, track2_corpus / "submissions/Jumpy"),
        ):
            team = add_team(challenge, f"Team {number}")
            queue_submission(team, Source(package, options={"transcripts": True}))
            add_member(challenge, f"Member {number}", "team", team, by=None)
        invite_rater(world.track1, f"Rater {number}", "en", by=None)
    for challenge in (world.track1, world.track2):
        run_due_jobs(["default"])
        start_run(challenge, stages=["measure"])
    run_due_jobs()
    for team in world.track1.teams.filter(name__startswith="Team"):
        for response in team.responses.filter(item__task="task3"):
            record_verdict(response, simulated_judge("Simulated judge"), {"task3_d1": 3})
    rate_everything(world.track1, names={"zh": ["甲", "乙"], "en": ["Ann", "Bob"]})
    freeze_release(world.track1, accept_unscored="To have a second release.")


def test_no_page_asks_more_queries_of_more_data(world, client_of, track1_corpus, track2_corpus):
    clients = {role: client_of(user) for role, user in world.people.items()}
    pages = html_pages(world, client_of)

    def count_queries():
        counts = {}
        for name, (role, url) in pages.items():
            clients[role].get(url)  # what is cached should be so in both counts
            with CaptureQueriesContext(connection) as queries:
                assert clients[role].get(url).status_code == 200, name
            counts[name] = len(queries)
        return counts

    before = count_queries()
    grow(world, track1_corpus, track2_corpus)
    # Three of everything were added, so a query for each row would add at least three.
    assert {name: (before[name], count) for name, count in count_queries().items() if count > before[name] + 2} == {}


@pytest.mark.browser
@pytest.mark.parametrize(
    "manner",
    [{"language": "en"}, {"language": "zh", "dark": True, "phone": True}],
    ids=["en-light-desktop", "zh-dark-phone"],
)
def test_every_page_is_accessible_and_fits_the_screen(transactional_db, world, client_of, page_of, manner, request):
    """HUMDIAL_TEST_SCREENSHOTS names a folder in which to leave a picture of each."""
    pages, findings = html_pages(world, client_of), {}
    browsers = {role: page_of(world.people[role], **manner) for role in {role for role, _ in pages.values()}}
    for name, (role, url) in pages.items():
        page = browsers[role]
        page.goto(url)
        found = serious_accessibility_findings(page)
        if page.evaluate("document.documentElement.scrollWidth") > page.viewport_size["width"]:
            found.append("the page scrolls sideways")
        if found:
            findings[name] = found
        if folder := os.environ.get("HUMDIAL_TEST_SCREENSHOTS"):
            page.screenshot(path=Path(folder, request.node.callspec.id, f"{name}.png"), full_page=True)
    assert (findings, len(pages) > 60) == ({}, True)
