import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone

from challenge.models import User

pytestmark = pytest.mark.postgresql


@pytest.mark.parametrize(
    "end",
    [
        lambda: Session.objects.update(expire_date=timezone.now()),
        lambda: Session.objects.all().delete(),
        lambda: User.objects.update(is_active=False),
    ],
    ids=["expired", "deleted", "deactivated"],
)
def test_a_session_that_has_ended_signs_nobody_in(db, client, end):
    user = User.objects.create_superuser("organizer")
    client.force_login(user)
    assert client.get("/").wsgi_request.user == user
    end()
    assert client.get("/").wsgi_request.user.is_anonymous
