"""Two organizers at the same team, and teams with almost the same name."""

import pytest
from django.urls import reverse

from challenge.common.problems import InputError
from challenge.domain.edits import edit_team, record_provenance
from challenge.domain.teams import add_team, set_team_status
from tests.fixtures.forms import hidden_inputs


def test_the_details_form_does_not_undo_a_change_made_since_it_was_opened(challenge, organizing):
    team = add_team(challenge, "Aurora")
    url = reverse("team-details", args=[challenge.slug, team.pk])
    typed = {"name": "Aurora", "status": "ranked", "other_names": "Sky\r\nLab"}
    opened = hidden_inputs(organizing.get(url))
    set_team_status(team, "unranked")
    refusal = organizing.post(url, opened | typed)
    team.refresh_from_db()
    assert ("Nothing was saved" in refusal.text, "Sky\r\nLab" in refusal.text, team.status) == (True, True, "unranked")
    organizing.post(url, hidden_inputs(refusal) | typed | {"status": refusal.context["form"]["status"].value()})
    team.refresh_from_db()
    assert (team.status, team.other_names) == ("unranked", ["Sky", "Lab"])


def test_nor_does_the_shortlist_drop_a_team_that_it_never_showed(challenge, organizing):
    first, _ = add_team(challenge, "A"), add_team(challenge, "B")
    url = reverse("shortlist", args=[challenge.slug])
    opened = hidden_inputs(organizing.get(url))
    add_team(challenge, "C")
    refusal = organizing.post(url, opened | {"team": [first.pk]})
    assert "Nothing was saved" in refusal.text
    assert [ticked for _, ticked in refusal.context["teams"]] == [True, False, False]
    assert {team.status for team in challenge.teams.all()} == {"ranked"}


def test_nor_the_form_of_where_it_was_run(challenge, organizing):
    submission = add_team(challenge, "Aurora").submissions.create(state="accepted", version=1, file_name="a.zip")
    url = reverse("submission", args=[challenge.slug, submission.pk])
    opened = hidden_inputs(organizing.get(url))
    record_provenance(submission, "H100", "")
    assert "Nothing was saved" in organizing.post(url, opened | {"hardware": "", "run_by": "Li"}).text
    submission.refresh_from_db()
    assert submission.hardware == "H100"


def test_a_name_that_differs_only_in_width_or_case_is_taken(challenge):
    add_team(challenge, "星火(A)")
    with pytest.raises(InputError, match=r"“星火\(A\)” exists already"):
        add_team(challenge, "星火（a）")
    with pytest.raises(InputError, match="exists already"):
        edit_team(add_team(challenge, "Other"), "星火（A）", [], "")


def test_two_such_teams_of_an_older_database_are_told_apart_by_spelling_only(
    challenge, with_testset, humdial, organizing, track1_corpus
):
    narrow, wide = (challenge.teams.create(name=name) for name in ("星火(A)", "星火（A）"))

    def import_as(name):
        return humdial("import", "submission", challenge.slug, track1_corpus / "submissions/Aurora", "--team", name)

    assert "could mean any of" in import_as("星火(a)").stderr
    import_as("星火（A）")
    assert (narrow.submissions.count(), wide.submissions.count(), challenge.teams.count()) == (0, 1, 2)
    edit_team(wide, wide.name, [], "L1")
    edit_team(wide, "星火 B", [], "L1")
    found = organizing.get(reverse("api-teams-list", args=[challenge.slug]), {"name": "星火（a）"}).json()["results"]
    assert [team["id"] for team in found] == [narrow.pk]


def test_importing_under_a_former_name_is_remarked_on(challenge, with_testset, humdial, track1_corpus):
    edit_team(add_team(challenge, "Aurora"), "Borealis", [], "")
    result = humdial("import", "submission", challenge.slug, track1_corpus / "submissions/Aurora", "--team", "aurora")
    assert "Borealis also goes by that name" in result.stderr
