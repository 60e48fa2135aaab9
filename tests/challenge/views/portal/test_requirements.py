import hashlib

from django.urls import reverse

from challenge.domain.departures import disqualify_team
from challenge.domain.hand_ins import attempts_left
from challenge.domain.requirements import set_requirements
from challenge.jobs.execution import run_due_jobs
from scoring.domain.releases.freeze import freeze_release
from scoring.domain.releases.publication import publish_release
from tests.fixtures.portal import PDF, pdf

DIGEST = "sha256:" + "ab" * 32


def test_what_is_required_must_come_and_then_shows_in_the_release(challenge, team, hand_in, package, client):
    set_requirements(challenge, True, True)
    assert "This field is required" in hand_in(package()).text
    assert "64 hexadecimal digits" in hand_in(package(), image_digest="sha256:abc").text
    assert "requires a system description" in hand_in(package(), image_digest=DIGEST).text
    assert (team.submission, attempts_left(team)) == (None, 3)
    assert DIGEST in hand_in(package(), image_digest=f"lab.example/secret@{DIGEST}", description=pdf()).text

    publish_release(freeze_release(challenge, accept_unscored="A test."))
    page = client.get(reverse("public-leaderboard", args=[challenge.slug])).text
    assert [text in page for text in (DIGEST, hashlib.sha256(PDF).hexdigest(), "lab.example")] == [True, True, False]


def test_a_team_that_is_out_hands_in_nothing_not_even_what_was_waiting(team, hand_in, package):
    hand_in(package(), check=False)
    disqualify_team(team, "Two accounts.")
    run_due_jobs()
    assert "This team was disqualified" in hand_in(package()).text
    assert [each.state for each in team.submissions.all()] == ["rejected"]
