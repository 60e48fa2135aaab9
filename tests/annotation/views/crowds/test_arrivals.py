from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection
from django.urls import reverse

from annotation.domain.crowds.terms import replace_link, set_terms
from annotation.domain.panel.invitations import revoke_link
from annotation.domain.studies import create_audit_study
from annotation.models import Assignment, Participant, Rater
from challenge.models import Response
from tests.fixtures.crowds import Visitor, leave, make_crowd, take_part
from tests.fixtures.forms import hidden_inputs
from tests.fixtures.studies import add_rater, configure, make_study, work

pytestmark = [pytest.mark.django_db, pytest.mark.postgresql]


def test_opening_the_link_takes_no_place_and_the_button_takes_one():
    visitor = Visitor(make_crowd(), "Ann1", STUDY_ID="s1", SESSION_ID="x9")
    assert visitor.client.head(visitor.link, visitor.query).status_code == visitor.open().status_code == 200
    assert not Rater.objects.exists()
    visitor.start()
    assert list(Participant.objects.values_list("platform_id", "platform_study", "platform_session")) == [
        ("Ann1", "s1", "x9")
    ]


def test_another_platform_s_parameter_is_read():
    Visitor(make_crowd(id_parameter="workerId", study_parameter="", session_parameter=""), workerId="A3XY").start()
    assert Participant.objects.get().platform_id == "A3XY"


@pytest.mark.parametrize("given", ["{{%PROLIFIC_PID%}}", "a,5.00", "a\nb", "=1+1", "a\0", "x" * 101, ""])
def test_what_cannot_be_an_id_is_asked_for_and_never_stored(given):
    visitor = Visitor(make_crowd(), given)
    assert "Your participant id</label>" in visitor.open().text
    page = visitor.start(platform_id=given)
    assert (Participant.objects.exists(), page.status_code, "errorlist" in page.text) == (False, 200, True)
    visitor.start(platform_id=" typed1 ")
    assert Participant.objects.get().platform_id == "typed1"


def test_an_id_takes_part_once_and_opens_no_session_in_another_browser():
    crowd = make_crowd()
    take_part(crowd, "ann1")
    stranger = Visitor(crowd, "ANN1")
    page = stranger.start()
    assert (page.status_code, "DONE" in page.text, "_auth_user_id" in stranger.client.session) == (403, False, False)
    assert Participant.objects.count() == 1


def test_the_same_browser_gets_back_in_after_a_lost_answer_a_sign_out_or_a_new_link():
    crowd = make_crowd(max_people=1)
    visitor = Visitor(crowd, "ann1")
    form = hidden_inputs(visitor.open())
    for _ in range(2):
        assert visitor.client.post(visitor.link, form).url == reverse("rate", args=[visitor.slug])
        del visitor.client.cookies["sessionid"]
    replace_link(crowd, by=None)
    assert visitor.open().status_code == 404
    visitor.link = reverse("crowd-join", args=[crowd.token])
    visitor.start()
    visitor.work()
    assert (visitor.open().context["ending"].code, Participant.objects.count()) == ("DONE", 1)

    revoke_link(Rater.objects.get(), by=None)
    assert visitor.start().status_code == 403


def test_a_second_id_in_one_browser_gets_neither_the_first_one_s_code_nor_a_place():
    visitor = take_part(make_crowd(), "ann1")
    visitor.query["PROLIFIC_PID"] = "bob2"
    page = visitor.open()
    assert (page.status_code, "DONE" in page.text) == (403, False)
    assert visitor.client.post(visitor.link, {"platform_id": "bob2", "language": "en"}).status_code == 403


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(("ids", "admitted"), [("abcdef", 2), ("aaaAAA", 1)])
def test_the_cap_and_the_one_id_hold_among_people_who_arrive_at_once(ids, admitted):
    crowd = make_crowd(max_people=2)
    start = Barrier(len(ids))

    def arrive(visitor):
        start.wait()
        try:
            return visitor.client.post(visitor.link, {"platform_id": visitor.query["PROLIFIC_PID"], "language": "en"})
        finally:
            connection.close()

    with ThreadPoolExecutor(len(ids)) as pool:
        statuses = sorted(answer.status_code for answer in pool.map(arrive, [Visitor(crowd, each) for each in ids]))
    assert statuses == [302] * admitted + [403] * (len(ids) - admitted)
    assert Rater.objects.count() == admitted


def test_sign_ups_are_limited_by_the_minute():
    crowd = make_crowd(arrivals_per_minute=2)
    pages = [Visitor(crowd, each).start() for each in "abc"]
    assert ([page.status_code for page in pages], pages[-1]["Retry-After"]) == ([200, 200, 429], "60")
    leave(minutes=1)
    assert Visitor(crowd, "c").start().status_code == 200


def test_nobody_is_admitted_to_a_closed_link_a_paused_study_or_work_that_is_promised():
    crowd = make_crowd(make_study(teams=2, items=3, seconds=1.2, ratings_per_clip=1), is_open=False)
    assert Visitor(crowd, "a").start().status_code == 403
    set_terms(configure(crowd.study, state="paused"), by=None, is_open=True)
    assert Visitor(crowd, "a").start().status_code == 403
    configure(crowd.study, state="open")
    take_part(crowd, "a", clips=3)
    assert [Visitor(crowd, each).start().status_code for each in "bc"] == [200, 403]


def test_an_abandoned_batch_frees_its_place_and_its_clips_and_is_taken_up_again_when_there_is_room():
    crowd = make_crowd(max_people=1, idle_minutes=5)
    first = take_part(crowd, "first", clips=3)
    leave(minutes=4)
    assert Visitor(crowd, "second").start().status_code == 403
    leave(minutes=2)
    assert Visitor(crowd, "second").start().status_code == 200
    assert not Assignment.objects.filter(state="open").exists()
    assert ("redirect" in first.ask(), first.ending.stage, first.ending.code) == (True, "abandoned", "")

    leave(minutes=6)
    assert (first.work(), first.ending.code) == (["real", "real"], "DONE")


def test_a_newcomer_chooses_a_language_unless_the_link_names_it():
    crowd = make_crowd(make_study(languages=("zh", "en"), seconds=1.2))
    assert "errorlist" in Visitor(crowd, "a").start().text
    Visitor(crowd, "a").start(language="en")
    assert '<html lang="zh-Hans">' in Visitor(crowd, "b", language="zh").open().text
    Visitor(crowd, "b", language="zh").start()
    assert list(Rater.objects.values_list("language", flat=True)) == ["en", "zh"]


def test_a_participant_is_on_no_panel():
    crowd = make_crowd(make_study(seconds=1.2, ratings_per_clip=1))
    audit = configure(
        create_audit_study(crowd.study.challenge, "Audit", ["task3_d1"], Response.objects.all()), state="open"
    )
    visitor = take_part(crowd, "a")
    assert visitor.client.post(reverse("rate-clips", args=[visitor.slug]) + f"?study={audit.pk}").status_code == 404
    assert len(work(crowd.study, add_rater(crowd.study))) == 12 - 3
