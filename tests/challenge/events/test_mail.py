"""Announcements, and mail through a real SMTP server."""

import re

import pytest
from django.urls import reverse
from django.utils import timezone

from annotation.domain.panel.invitations import give_link, invite_raters
from annotation.domain.panel.invitee_lists import read_typed_list
from challenge.accounts.members import add_member
from challenge.common.environment import SettingError
from challenge.domain.announcements import announce
from challenge.domain.events.registrations import Application, Person, approve, decline, sign_up
from challenge.domain.teams import add_team
from challenge.jobs.execution import run_due_jobs
from challenge.models import Job
from humdial.domain.doctor import check_mail
from humdial.mail_settings import mail_settings
from scoring.domain.releases.freeze import freeze_release
from scoring.domain.releases.publication import publish_release
from tests.fixtures.scored import score_everything


def work():
    """Runs the jobs as if the time until their next try had passed."""
    Job.objects.filter(state="pending").update(due_at=timezone.now())
    run_due_jobs(["default"])


@pytest.fixture
def members(event, challenge, other_challenge):
    """Li is in both tracks, Bo in the first and Cy in the second."""
    add_team(other_challenge, "Aurora")
    places = {"li": (challenge, "Aurora"), "bo": (challenge, "Basalt"), "cy": (other_challenge, "Cinder")}
    return {
        name: add_member(place, name, "team", add_team(place, team), email=f"{name}@example.org", by=None)
        for name, (place, team) in places.items()
    }


def test_a_link_waits_out_an_outage_and_comes_in_the_team_s_language(
    event, challenge, organizer, mail_server, client_of, entered, opens
):
    people = [Person("王芳", "wang@example.org"), Person("Li")]
    registration = sign_up(event, Application("极光", "A lab", people, ["Emotion"], "zh-hans"))
    path, _ = approve(event, [registration.pk], by=organizer)
    for _ in range(7):  # more often than any other job is tried
        work()
    page = client_of(organizer).get(reverse("announcements", args=[challenge.slug])).text
    assert "Mail waiting to be sent: 1. The mail server did not take the message (ConnectionRefusedError)" in page
    assert path not in str(Job.objects.get(kind="mail").payload)

    mail_server.answers = {"wang@example.org": "530 Authentication required"}
    mail_server.start()
    work()
    mail_server.answers = {}
    work()
    work()
    (mail,) = mail_server.received
    assert (mail["To"], mail["From"]) == ("wang@example.org", "humdial@eval.example.org")
    assert mail["Subject"] == "[HumDial 2027] 您的登录链接"
    assert opens(entered(re.search(r"http://eval.example.org(\S+)", mail.get_content())[1]), "portal", challenge)
    assert "body" not in Job.objects.get(kind="mail").payload
    assert "answered" in check_mail()


def test_an_announcement_reaches_its_readers_once_and_nobody_else(
    members, challenge, organizer, mail_server, client_of
):
    mail_server.start()
    for to, subject in ((members["bo"].team_id, "One"), ("challenge", "Track"), ("event", "All"), ("event", "All")):
        fields = {"to": to, "subject": subject, "body": "<b>100%</b>", "csrfmiddlewaretoken": "same page"}
        client_of(organizer).post(reverse("announcements", args=[challenge.slug]), fields)
    work()
    for name, wanted in {"li": ["All", "Track"], "bo": ["All", "Track", "One"], "cy": ["All"]}.items():
        client, slug = client_of(members[name].user), members[name].challenge.slug
        listed = client.get(reverse("api-announcements-list", args=[slug])).json()["results"]
        page = client.get(reverse("portal-announcements", args=[slug])).text
        mailed = [mail["Subject"].split()[-1] for mail in mail_server.received if mail["To"].startswith(name)]
        assert [each["subject"] for each in listed] == re.findall("<h3>(.*)</h3>", page) == mailed[::-1] == wanted
        assert "&lt;b&gt;100%" in client.get(reverse("portal", args=[slug])).text
        assert client.post(reverse("api-announcements-list", args=[slug]), {"subject": "Mine"}).status_code == 403


def test_one_bad_address_holds_up_no_other(members, challenge, organizer, mail_server, client_of):
    mail_server.answers = {"li@example.org": "550 No such user", "bo@example.org": "451 Try later"}
    mail_server.start()
    announce(challenge, "News\nBcc: eve@example.org", whole_event=True)
    work()
    outbox = client_of(organizer).get(reverse("api-outbox", args=[challenge.slug])).json()
    assert (outbox["waiting"], [each["to"] for each in outbox["refused"]]) == (1, ["li@example.org"])
    mail_server.answers = {}
    work()
    assert [(mail["To"][:2], mail["Bcc"]) for mail in mail_server.received] == [("cy", None), ("bo", None)]


def test_a_sign_up_mails_nobody_until_an_organizer_has_a_word_for_them(event, organizer, mail_server):
    mail_server.start()
    for name, reason in (("Junk", ""), ("Twice", "You signed up twice.")):
        application = Application(name, "A lab", [Person("Li", "li@example.org")], ["Duplex"])
        decline(sign_up(event, application), reason, by=organizer)
    work()
    assert [mail.get_content().strip() for mail in mail_server.received] == ["You signed up twice."]


def test_released_results_are_mailed_once(track1, mail_server):
    mail_server.start()
    add_member(track1, "Li", "team", track1.teams.first(), email="li@example.org", by=None)
    score_everything(track1)
    release = freeze_release(track1)
    for audience in ("teams", "public"):
        publish_release(release, audience)
    work()
    (mail,) = mail_server.received
    assert reverse("team-results", args=[track1.slug]) in mail.get_content()


@pytest.mark.parametrize("url", ["mail.example.org", "console://", "smtp://li:se/cret@host:25", "submission://"])
def test_an_unusable_email_url_is_refused_without_being_repeated(monkeypatch, url):
    monkeypatch.setenv("EMAIL_URL", url)
    with pytest.raises(SettingError, match="EMAIL_URL must be like") as refusal:
        mail_settings("")
    assert "cret" not in str(refusal.value)


def test_raters_are_mailed_their_own_link_and_its_replacement(challenge, mail_server):
    mail_server.start()
    typed = read_typed_list("Ann, en, ann@example.org\nBo, en, @bo\nCy, en, cy@example.org, boss@example.org")
    headed = read_typed_list(
        "姓名,语言,邮箱,导师\n王芳,zh,wang@example.org,boss@example.org\n张三,zh,,boss@example.org"
    )
    ann, *_ = invite_raters(challenge, typed + headed, by=None)
    renewed = give_link(ann.rater, by=None)
    work()
    assert [mail["To"].split("@")[0] for mail in mail_server.received] == ["ann", "wang", "ann"]
    assert mail_server.received[1]["Subject"].endswith("您的登录链接")
    assert renewed.path in mail_server.received[2].get_content()
