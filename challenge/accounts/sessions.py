"""Django's sessions and sign-in, under the names that the settings and stored sessions use."""

from django.contrib.auth.backends import ModelBackend
from django.contrib.sessions.backends.db import SessionStore as SessionStore

from challenge.models import User

BY_LINK = "signed_in_by_link"  # This key marks a session that began with a sign-in link.


class Backend(ModelBackend):
    """Every stored session names this class, so moving it would sign everyone out."""

    def get_user(self, user_id: int) -> User | None:
        # Every request begins with this, and the ORM would take longer to write it than the database to answer it.
        return next(iter(User.objects.raw("SELECT * FROM challenge_user WHERE id = %s AND is_active", [user_id])), None)
