"""Django's sessions and sign-in. The two queries that begin every request are plain SQL.

The ORM would take longer to write them than the database takes to answer them.
"""

from functools import lru_cache
from typing import Any, NamedTuple

from django.contrib.auth import HASH_SESSION_KEY, SESSION_KEY
from django.contrib.auth.backends import ModelBackend
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from challenge.models import User

BY_LINK = "signed_in_by_link"  # This key marks a session that began with a sign-in link.


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        for session in Session.objects.raw("SELECT * FROM django_session WHERE session_key = %s", [self.session_key]):
            if session.expire_date > timezone.now():
                return self.decode(session.session_data)
        return super().load()  # This forgets a key that is unknown or has expired.


class Backend(ModelBackend):
    """Every stored session names this class, so moving it would sign everyone out."""

    def get_user(self, user_id: int) -> User | None:
        return next(iter(User.objects.raw("SELECT * FROM challenge_user WHERE id = %s AND is_active", [user_id])), None)


class SignIn(NamedTuple):
    """Who a session says has signed in."""

    user_id: int
    proof: str

    def holds_for(self, user: User) -> bool:
        """Not after a new password, or after the user's sessions were ended."""
        return constant_time_compare(self.proof, user.get_session_auth_hash())


@lru_cache(maxsize=4096)
def read_sign_in(session_data: str) -> SignIn | None:
    session = SessionStore().decode(session_data)
    return SignIn(int(session[SESSION_KEY]), session.get(HASH_SESSION_KEY, "")) if SESSION_KEY in session else None
