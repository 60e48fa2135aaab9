import pytest
from django.test import Client

from annotation.domain.panel.invitations import give_link, invite_rater, invite_raters, remove_rater, revoke_link
from annotation.domain.panel.invitee_lists import read_saved_list, read_typed_list
from annotation.domain.rating.desk import open_desk
from challenge.common.problems import InputError
from challenge.models import User
from tests.fixtures.studies import make_study, work

pytestmark = pytest.mark.django_db


def can_rate(client, study):
    return client.get(f"/c/{study.challenge.slug}/rate/").status_code == 200


def entered(invitation):
    client = Client()
    client.get(invitation.path)
    client.post(invitation.path)
    return client


def test_a_link_leads_to_rating_until_it_is_revoked_and_a_new_one_works():
    study = make_study()
    invitation = invite_rater(study.challenge, "Ann", "English", by=None)
    client = entered(invitation)
    assert can_rate(client, study)
    open_desk(study, invitation.rater)

    revoke_link(invitation.rater, by=None)
    assert not can_rate(client, study)
    assert not can_rate(entered(invitation), study)
    assert not study.assignments.filter(state="open").exists()
    assert can_rate(entered(give_link(invitation.rater, by=None)), study)
    assert open_desk(study, invitation.rater).in_hand


def test_a_revoked_raters_share_goes_to_the_others():
    study = make_study(teams=2, items=2, ratings_per_clip=1)
    gone, stays = (invite_rater(study.challenge, name, "en", by=None).rater for name in ("Ann", "Bo"))
    revoke_link(gone, by=None)
    assert len(work(study, stays)) == 4


def test_a_mistaken_invitation_can_be_removed_until_its_rater_has_worked():
    study = make_study()
    mistake, worker = (invite_rater(study.challenge, name, "en", by=None) for name in ("Ann", "Bo"))
    client = entered(mistake)
    open_desk(study, mistake.rater)
    work(study, worker.rater, clips=1)
    remove_rater(mistake.rater, by=None)
    assert not can_rate(client, study)
    with pytest.raises(InputError, match="has begun to work"):
        remove_rater(worker.rater, by=None)
    assert list(study.challenge.raters.all()) == [worker.rater]


@pytest.mark.parametrize(
    "invitees",
    [
        read_typed_list("Ann Lee, en\n\n 张三 \n", "zh"),
        read_typed_list("language\tname\nen\tAnn Lee\nzh\t张三"),
        read_saved_list("姓名,邮箱,语言\r\nAnn Lee,a@example.org,英语\r\n张三,,中文".encode("gbk"), "list.csv"),
        read_saved_list("Ann Lee;en\n张三".encode(), "list.csv", "zh"),
    ],
)
def test_lists_as_people_write_them(invitees):
    made = invite_raters(make_study(teams=0, items=0).challenge, invitees, by=None)
    assert [(each.rater.name, each.rater.language) for each in made] == [("Ann Lee", "en"), ("张三", "zh")]


def test_a_list_with_mistakes_invites_nobody_and_names_each_line():
    challenge = make_study(teams=0, items=0).challenge
    with pytest.raises(InputError) as caught:
        invite_raters(challenge, read_typed_list("Ann, en\nBo, Klingon\nann, en\nCy"), by=None)
    assert [(problem.line, str(problem.message)) for problem in caught.value.problems] == [
        (2, "The language “Klingon” is not one of: zh, en."),
        (3, "ann is already on the panel for this language."),
        (4, "Give this rater a language: zh, en."),
    ]
    assert not challenge.raters.exists()
    assert not User.objects.exists()


@pytest.mark.parametrize(("first", "again"), [("Ann Lee", "ＡＮＮ  lee"), ("Émile", "éMILE"), ("星火(A)", "星火（A）")])
def test_a_name_is_on_a_languages_panel_once_however_it_is_typed(first, again):
    challenge = make_study(teams=0, items=0).challenge
    invite_rater(challenge, first, "en", by=None)
    with pytest.raises(InputError, match="already on the panel"):
        invite_rater(challenge, again, "en", by=None)
