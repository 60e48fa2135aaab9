"""The shortcut to a rater's save and audio admits only those whom the usual checks would admit."""

from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.db.models import F
from django.test import Client
from django.utils import timezone

from annotation.models import Rating
from challenge.models import Membership, User
from tests.fixtures.studies import add_rater, make_study

pytestmark = pytest.mark.postgresql


@pytest.fixture
def clip(db, client):
    study = make_study()
    client.force_login(add_rater(study).user)
    return client.post(f"/c/{study.challenge.slug}/rate/clips/").json()["clips"][0]


def save(client, clip, **more):
    scores = dict.fromkeys(clip["dimensions"], 3)
    return client.post(clip["rating_url"], {"scores": scores}, content_type="application/json", **more)


def test_a_sound_and_a_save_load_no_field_late(client, clip, django_assert_num_queries, django_assert_max_num_queries):
    with django_assert_num_queries(3):
        sound = client.get(clip["sound"]["url"], headers={"Range": "bytes=0-3"})
    assert (sound.status_code, sound.content, sound["Vary"]) == (206, b"RIFF", "Cookie")
    with django_assert_max_num_queries(24) as queries:
        assert save(client, clip).status_code == 200
    assert [query["sql"] for query in queries if str(query["sql"]).endswith("LIMIT 21")] == []  # as `get` asks


@pytest.mark.parametrize(
    "change",
    [
        lambda: Session.objects.all().delete(),
        lambda: Session.objects.update(expire_date=timezone.now() - timedelta(seconds=1)),
        lambda: Session.objects.update(session_data="forged"),
        lambda: User.objects.update(is_active=False),
        lambda: User.objects.update(password="another"),
        lambda: User.objects.update(session_epoch=F("session_epoch") + 1),
        lambda: Membership.objects.update(role="auditor"),
        lambda: Membership.objects.all().delete(),
    ],
)
def test_access_ends_with_the_next_request(client, clip, change):
    assert client.get(clip["sound"]["url"]).status_code == 200
    change()
    assert {client.get(clip["sound"]["url"]).status_code, save(client, clip).status_code} <= {302, 403, 404}
    assert not Rating.objects.exists()


def test_a_save_needs_its_csrf_token_and_an_allowed_host(client, clip):
    strict = Client(enforce_csrf_checks=True)
    strict.cookies = client.cookies
    strict.cookies["csrftoken"] = token = "a" * 32
    assert save(strict, clip).status_code == 403
    assert save(strict, clip, headers={"X-CSRFToken": token, "Origin": "http://elsewhere.example"}).status_code == 403
    assert save(strict, clip, headers={"X-CSRFToken": token, "Host": "elsewhere.example"}).status_code == 400
    assert not Rating.objects.exists()
    assert save(strict, clip, headers={"X-CSRFToken": token}).status_code == 200
