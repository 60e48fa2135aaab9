import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from challenge.accounts.links import issue_link
from challenge.accounts.members import add_member
from challenge.domain.rulings import rule_on_language
from challenge.domain.teams import add_team
from challenge.jobs.execution import run_due_jobs
from challenge.jobs.runs import start_run
from challenge.ui.tags.text import say


@pytest.fixture
def post(challenge, organizing):
    def send(route, *arguments, **fields):
        return organizing.post(reverse(route, args=[challenge.slug, *arguments]), fields, follow=True)

    return send


@pytest.fixture
def import_package(with_testset, post, zipped, track1_corpus):
    def send(team, system, **fields):
        post("team", team.pk, package=zipped(track1_corpus / "submissions" / system), **fields)
        run_due_jobs()
        team.refresh_from_db()
        return team.submission

    return send


def test_teams_are_added_all_or_none(challenge, post):
    assert "exists already" in post("teams", names="Aurora\r\nBasalt\r\naurora").text
    post("teams", names="Aurora\r\n\r\n 北极光 ")
    assert [team.name for team in challenge.teams.all()] == ["Aurora", "北极光"]


def test_the_shortlist_leaves_the_baseline_alone_and_can_be_undone(challenge, post):
    first, second, _ = add_team(challenge, "A"), add_team(challenge, "B"), add_team(challenge, "C", "baseline")
    post("shortlist", team=[first.pk])
    assert [team.status for team in challenge.teams.all()] == ["ranked", "eliminated", "baseline"]
    post("shortlist", team=[second.pk])
    assert [team.status for team in challenge.teams.all()] == ["eliminated", "ranked", "baseline"]
    assert say(challenge.log.first().message) == "Changed the shortlist. Added: B. Left off: A."


def test_a_renamed_team_keeps_its_old_name_masked(challenge, post):
    team = add_team(challenge, "Aurora")
    post("team-details", team.pk, name="Borealis", status="unranked", other_names="AuroraGPT", architecture_level="L2")
    team.refresh_from_db()
    assert (team.name, team.status, team.architecture_level) == ("Borealis", "unranked", "L2")
    assert team.other_names == ["AuroraGPT", "Aurora"]


def test_a_refused_status_saves_nothing(challenge, post):
    add_team(challenge, "Organizers", "baseline")
    team = add_team(challenge, "Aurora")
    assert "only one" in post("team-details", team.pk, name="Borealis", status="baseline").text
    assert challenge.teams.get(pk=team.pk).name == "Aurora"


def test_only_a_team_that_never_submitted_can_be_removed(challenge, post, import_package):
    kept, mistake = add_team(challenge, "Aurora"), add_team(challenge, "Auroar")
    import_package(kept, "Aurora")
    assert "stays on record" in post("team-remove", kept.pk).text
    post("team-remove", mistake.pk)
    assert list(challenge.teams.all()) == [kept]


def test_an_earlier_version_can_be_made_to_count_and_its_provenance_corrected(challenge, post, import_package):
    team = add_team(challenge, "Aurora")
    first = import_package(team, "Aurora", hardware="A6000")
    assert (first.hardware, import_package(team, "Basalt").version) == ("A6000", 2)
    post("submission-count", first.pk, reason="The second was sent by mistake.")
    post("submission", first.pk, hardware="H100", run_by="The organizers")
    team.refresh_from_db()
    assert (team.submission.version, team.submission.hardware, team.submission.run_by) == (1, "H100", "The organizers")


def test_penalised_replies_are_listed_even_once_their_penalty_is_lifted(challenge, organizing, import_package):
    team = add_team(challenge, "Cinder")
    import_package(team, "Cinder")
    reply = next(response for response in team.responses.all() if "wrong_language" in response.faults)
    rule_on_language(reply, wrong=False, actor=None, reason="It quotes the user.")
    listed = organizing.get(reverse("team-replies", args=[challenge.slug, team.pk])).context["page"]
    assert set(listed) == {response for response in team.responses.all() if response.found_faults}


@pytest.mark.parametrize("route", ["teams", "shortlist", "members", "log", "runs"])
def test_lists_take_as_many_queries_for_many_rows_as_for_one(challenge, organizing, member, route):
    def queries_with(names):
        for name in names:
            actor = member(challenge)
            issue_link(add_member(challenge, name, "team", add_team(challenge, name, actor=actor), by=actor), by=actor)
            start_run(challenge, actor, options={"for": name})
        with CaptureQueriesContext(connection) as queries:
            assert organizing.get(reverse(route, args=[challenge.slug])).status_code == 200
        return len(queries)

    assert queries_with("A") == queries_with("BCDE")
