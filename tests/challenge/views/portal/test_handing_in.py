import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from challenge.common.problems import Message
from challenge.domain.hand_ins import attempts_left
from challenge.domain.imports import Source, queue_submission
from challenge.domain.teams import add_team
from challenge.domain.uploads import receive_file
from challenge.jobs.execution import run_due_jobs
from challenge.models import Challenge
from tests.fixtures.portal import PDF, pdf, set_deadline


def test_the_latest_valid_package_counts_and_only_accepted_ones_cost_attempts(team, hand_in, package):
    assert "Accepted as version 1" in hand_in(package()).text
    assert "count already" in hand_in(package()).text
    assert "Accepted as version 2" in hand_in(package("Basalt")).text
    assert "not a ZIP archive" in hand_in(SimpleUploadedFile("broken.zip", b"PK")).text
    assert (team.submission.file_name, attempts_left(team)) == ("Basalt.zip", 1)


def test_packages_that_still_wait_cannot_outrun_the_limit(team, hand_in, package):
    Challenge.objects.update(max_attempts=1)
    hand_in(package(), check=False)
    assert "used all of its attempts" in hand_in(package("Basalt")).text
    assert team.submissions.count() == 1


def test_a_late_entry_is_marked_and_unranked(team, hand_in, package):
    set_deadline(-1)
    assert "after the deadline" in hand_in(package()).text
    assert (team.submission.late, team.status) == (True, "late")


def test_a_late_upload_never_displaces_one_on_time_even_if_that_is_checked_after_the_deadline(team, hand_in, package):
    set_deadline(1)
    hand_in(package(), check=False)
    set_deadline(-1)
    assert "Version 1 is the one that counts" in hand_in(package("Basalt")).text
    assert (team.submission.file_name, team.submission.late, team.status) == ("Aurora.zip", False, "ranked")


def test_an_organizer_can_accept_a_late_entry_with_a_reason(challenge, team, hand_in, package, organizing):
    set_deadline(-1)
    hand_in(package())
    url = reverse("submission-on-time", args=[challenge.slug, team.submission_id])
    assert "Give a reason" in organizing.post(url, follow=True).text
    organizing.post(url, {"reason": "Our server was down."})
    team.refresh_from_db()
    assert (team.submission.late, team.status) == (False, "ranked")
    assert challenge.log.get(action="submission.pardoned").reason == "Our server was down."


def test_the_description_is_kept_and_never_served_as_active_content(challenge, team, hand_in, package, organizing):
    hand_in(package(), description=pdf())
    response = organizing.get(reverse("submission-description", args=[challenge.slug, team.submission_id]))
    assert response.getvalue() == PDF
    assert response["Content-Disposition"] == 'attachment; filename="Aurora system description.pdf"'
    assert (response["Content-Type"], response["X-Content-Type-Options"]) == ("application/octet-stream", "nosniff")
    assert "sandbox" in response["Content-Security-Policy"]


def test_a_description_that_is_no_pdf_is_refused_and_the_upload_is_kept(challenge, team, hand_in, package):
    upload = receive_file(challenge, team.memberships.get().user, package())
    refusal = hand_in("", upload=upload.pk, description=pdf(b"<html>")).text
    assert "must be a PDF" in refusal
    assert f'name="upload" value="{upload.pk}"' in refusal
    assert not team.submissions.exists()
    assert "Accepted as version 1" in hand_in("", upload=upload.pk, description=pdf()).text


def test_after_the_deadline_a_description_can_be_supplied_but_not_swapped(challenge, team, competing, hand_in, package):
    hand_in(package(without=".pdf"))
    set_deadline(-1)
    url = reverse("submission-description", args=[challenge.slug, team.submission_id])
    competing.post(url, {"description": pdf()})
    assert "no longer be changed" in competing.post(url, {"description": pdf(b"%PDF-2")}, follow=True).text
    assert competing.get(url).getvalue() == PDF


def test_a_description_waits_for_its_package_to_be_accepted(challenge, team, competing, hand_in, package):
    hand_in(package(without=".pdf"))
    team.submissions.update(state="rejected")
    url = reverse("submission-description", args=[challenge.slug, team.submission_id])
    assert "once its package has been accepted" in competing.post(url, {"description": pdf()}, follow=True).text


@pytest.mark.parametrize("route", ["portal-submission", "submission-description"])
def test_a_team_finds_nothing_of_another(challenge, team, hand_in, package, member, client_of, route):
    hand_in(package(), description=pdf())
    rival = client_of(member(challenge, "team", team=add_team(challenge, "Basalt")))
    assert rival.get(reverse(route, args=[challenge.slug, team.submission_id])).status_code == 404
    assert "Aurora" not in rival.get(reverse("portal", args=[challenge.slug])).text


def test_an_organizers_import_costs_no_attempt_and_its_report_stays_theirs(
    challenge, team, competing, organizing, track1_corpus
):
    submission = queue_submission(team, Source(track1_corpus / "submissions" / "Cinder"))
    run_due_jobs()
    address = [challenge.slug, submission.pk]
    assert attempts_left(team) == 3
    assert 'class="problems"' in organizing.get(reverse("submission", args=address)).text
    assert 'class="problems"' not in competing.get(reverse("portal-submission", args=address)).text


def test_a_team_that_was_late_is_ranked_once_it_meets_an_extended_deadline(team, hand_in, package):
    set_deadline(-1)
    hand_in(package())
    set_deadline(1)
    hand_in(package("Basalt"))
    assert (team.submission.late, team.status) == (False, "ranked")


def test_a_free_rejected_package_does_not_tell_which_turns_are_scored(challenge, team, hand_in, zipped, tmp_path):
    dialogues = challenge.items.filter(task="task3", language="en")
    lines = [json.dumps({"dialogue_id": item.key, "turns": []}) for item in dialogues]
    (tmp_path / "en").mkdir()
    (tmp_path / "en/HD-Track1-T3.jsonl").write_text("\n".join([*lines, "{broken"]))
    dialogues.filter(pk=dialogues[0].pk).update(left_out=Message("Too few emotions.").to_json())
    hand_in(zipped(tmp_path))
    named = [problem.message.params for problem in team.submissions.get().report.warnings]
    assert [(each["id"], each["turn"]) for each in named if "turn" in each] == [
        (item.key, turn["id"]) for item in dialogues for turn in item.content["turns"]
    ]


def test_a_teams_own_upload_gives_the_replies_that_an_import_gives(team, hand_in, package, track1_corpus):
    hand_in(package("Cinder"))
    imported = queue_submission(team, Source(track1_corpus / "submissions" / "Cinder"))
    run_due_jobs()
    imported.refresh_from_db()
    assert imported.state == "unchanged"


def test_the_portal_shows_how_a_package_is_laid_out(challenge, competing):
    page = competing.get(reverse("portal", args=[challenge.slug])).text
    assert "zh/HD-Track1-T3/&lt;dialogue_id&gt;_&lt;turn_id&gt;_response.wav" in page
