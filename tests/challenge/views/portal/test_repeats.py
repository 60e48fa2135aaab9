"""Handing in twice: by mistake, after a lost answer, or after the deadline."""

from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from challenge.domain.hand_ins import attempts_left, teams_still_competing
from challenge.domain.uploads import begin_upload, receive_file
from challenge.jobs.execution import run_due_jobs
from challenge.models import Challenge, Upload
from tests.fixtures.portal import PDF, pdf, set_deadline


@pytest.fixture
def upload(challenge, team, competing, package):
    return receive_file(challenge, team.memberships.get().user, package())


def stored_pdf(team):
    with team.submission.description.open() as file:
        return file.read()


@pytest.mark.parametrize("route", ["portal", "api-submissions-list"])
def test_the_last_step_can_be_repeated_even_with_no_attempt_left(challenge, team, competing, upload, route):
    Challenge.objects.update(max_attempts=1)

    def last_step():
        response = competing.post(reverse(route, args=[challenge.slug]), {"upload": upload.pk})
        return response.url if route == "portal" else response.json()["id"]

    first = last_step()
    assert last_step() == first
    run_due_jobs()
    set_deadline(-1)
    assert last_step() == first
    assert list(team.submissions.values_list("state", "late")) == [("accepted", False)]


@pytest.mark.parametrize("route", ["team", "api-submissions-list"])
def test_so_can_an_organizers(challenge, team, member, client_of, package, route):
    user = member(challenge)
    fields = {"upload": receive_file(challenge, user, package()).pk, "team": team.pk}
    url = reverse(route, args=[challenge.slug, team.pk] if route == "team" else [challenge.slug])
    answers = [client_of(user).post(url, fields) for _ in range(2)]
    assert answers[0].status_code in (202, 302)
    assert len({(each.status_code, each.get("Location"), each.content) for each in answers}) == 1
    other = reverse("team", args=[challenge.slug, challenge.teams.create(name="Other").pk])
    assert "handed in already" in client_of(user).post(other, fields).text
    assert team.submissions.count() == 1


def test_a_piece_that_comes_after_the_hand_in_leaves_the_file_alone(challenge, team, competing, hand_in, upload):
    hand_in("", upload=upload.pk, check=False)
    url = reverse("upload", args=[challenge.slug, upload.pk])
    assert competing.patch(url, b"xx", headers={"Upload-Offset": "0"}).json()["received"] == upload.size
    Upload.objects.update(updated_at=timezone.now() - timedelta(days=8))
    assert begin_upload(challenge, upload.user, upload.name, upload.size, upload.fingerprint).received == 0
    run_due_jobs()
    assert team.submissions.get().state == "accepted"


def test_a_whole_file_that_is_sent_twice_on_the_last_attempt_is_not_said_to_be_refused(team, hand_in, package):
    Challenge.objects.update(max_attempts=1)
    hand_in(package())
    assert "Accepted as version 1" in hand_in(package()).text
    assert "was refused" in hand_in(package(), channel="left").text
    assert team.submissions.count() == 1


def test_a_late_package_that_does_not_count_costs_one_attempt_however_often_it_is_sent(team, hand_in, package):
    hand_in(package())
    set_deadline(-1)
    hand_in(package("Basalt"))
    assert "handed in already" in hand_in(package("Basalt")).text
    assert (attempts_left(team), team.submission.version) == (1, 1)


@pytest.mark.parametrize(("minutes", "late"), [(5, False), (30, True)])
def test_an_upload_that_ended_in_time_has_some_minutes_for_its_last_step(team, hand_in, upload, minutes, late):
    set_deadline(-minutes / 60)
    Upload.objects.update(updated_at=timezone.now() - timedelta(minutes=minutes + 1))
    hand_in("", upload=upload.pk)
    assert team.submission.late == late


def test_an_upload_that_lost_the_last_attempt_to_a_team_mate_is_said_to_be_refused(
    challenge, team, hand_in, upload, package, member, client_of
):
    Challenge.objects.update(max_attempts=1)
    mate = member(challenge, "team", team=team)
    assert teams_still_competing(Challenge.objects.get()) == 1
    client_of(mate).post(reverse("portal", args=[challenge.slug]), {"package": package("Basalt")})
    page = hand_in("", upload=upload.pk).text
    assert "Aurora.zip was refused, and is not handed in" in page
    assert f"the last went to Basalt.zip, from {mate}" in page
    assert teams_still_competing(Challenge.objects.get()) == 0


@pytest.mark.parametrize("hours_left_at_first", [1, -1])
def test_after_the_deadline_the_same_replies_cannot_swap_the_pdf_and_the_team_is_told(
    team, hand_in, package, hours_left_at_first
):
    set_deadline(hours_left_at_first)
    hand_in(package(), description=pdf(), hardware="A6000")
    set_deadline(-1)
    page = hand_in(package(), description=pdf(b"%PDF-2"), hardware="H100").text
    assert "System description: not replaced, because the deadline has passed." in page
    assert (stored_pdf(team), team.submission.hardware) == (PDF, "A6000")


@pytest.mark.parametrize("hours_left_at_first", [1, -1])
def test_but_they_can_supply_a_missing_one(challenge, team, hand_in, package, hours_left_at_first):
    set_deadline(hours_left_at_first)
    hand_in(package(without=".pdf"))
    set_deadline(-1)
    hand_in(package(without=".pdf"), description=pdf())
    assert stored_pdf(team) == PDF
    assert challenge.log.filter(action="submission.edited").count() == 1


def test_before_the_deadline_they_replace_it(team, hand_in, package):
    hand_in(package(), description=pdf(b"%PDF-2"))
    assert "System description: replaced" in hand_in(package(), description=pdf()).text
    assert stored_pdf(team) == PDF
