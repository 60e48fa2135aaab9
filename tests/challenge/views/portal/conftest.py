import pytest
from django.urls import reverse

from challenge.domain.teams import add_team
from challenge.jobs.execution import run_due_jobs


@pytest.fixture
def team(challenge, with_testset):
    return add_team(challenge, "Aurora")


@pytest.fixture
def competing(challenge, team, member, client_of):
    """The client of a member of `team`."""
    return client_of(member(challenge, "team", team=team))


@pytest.fixture
def package(track1_corpus, zipped):
    """package("Basalt") is that system's outputs. Any team may hand them in."""
    return lambda system="Aurora", without=(): zipped(track1_corpus / "submissions" / system, without)


@pytest.fixture
def hand_in(challenge, team, competing):
    def post(package, check=True, **fields):
        response = competing.post(reverse("portal", args=[challenge.slug]), {"package": package, **fields})
        if check:
            run_due_jobs()
        team.refresh_from_db()
        return competing.get(response.url) if response.status_code == 302 else response

    return post
