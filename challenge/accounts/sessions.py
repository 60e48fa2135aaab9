"""Django's sessions and sign-in, with the two queries that every request begins with compiled once."""

from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.utils import timezone

from challenge.models import User
from challenge.storage.prepared import Param, Prepared

BY_LINK = "signed_in_by_link"  # in a session that a link began

_session_data = Prepared[tuple[str]](
    lambda: Session.objects.filter(session_key=Param("key"), expire_date__gt=Param("now")).values_list("session_data")
)
_active_user = Prepared[User](lambda: User.objects.filter(pk=Param("pk"), is_active=True))


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        row = _session_data.first(key=self.session_key, now=timezone.now())
        return self.decode(row[0]) if row else super().load()  # which forgets a key that is unknown or expired


class Backend(ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        return _active_user.first(pk=user_id)
