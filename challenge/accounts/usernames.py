"""Finding an account by its username, under the one rule for the same name."""

from contextlib import suppress

from challenge.common.names import find_named, fold
from challenge.common.problems import InputError
from challenge.models import User


def find_user(username: str) -> User | None:
    """Raises InputError where several accounts have the name and none is spelled just so."""
    found = find_named(username, User.objects.values_list("username", flat=True))
    return User.objects.filter(username=found).first()


def find_user_discreetly(username: str) -> User | None:
    """Like `find_user`, but it never tells a visitor which usernames exist."""
    with suppress(InputError):
        return find_user(username)
    return None


def is_username_taken(username: str, user: User) -> bool:
    """An older database may hold two spellings of one name, and each account may keep its own."""
    others = User.objects.exclude(pk=user.pk).values_list("username", flat=True)
    return username != user.username and fold(username) in map(fold, others)
