"""Slows down password guesses and sign-ups. Links need none of this: they hold 192 random bits."""

from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from challenge.common.names import fold
from challenge.models import SignInAttempt

WINDOW = timedelta(minutes=15)
# The tightest limit is on the pair, so that a stranger's few guesses do not lock the account's owner out.
TRIES_FOR_ACCOUNT_AT_ADDRESS = 5
TRIES_FOR_ACCOUNT = 50
TRIES_FOR_ADDRESS = 50


def admit_attempt(username: str, address: str) -> bool:
    """Records the try before counting, so that guesses sent at the same moment count against each other."""
    SignInAttempt.objects.filter(created_at__lt=timezone.now() - WINDOW).delete()
    attempt = SignInAttempt.objects.create(account=_digest(username), address=_digest(address))
    admitted = (
        _attempts(username, address).count() <= TRIES_FOR_ACCOUNT_AT_ADDRESS
        and SignInAttempt.objects.filter(account=attempt.account).count() <= TRIES_FOR_ACCOUNT
        and SignInAttempt.objects.filter(address=attempt.address).count() <= TRIES_FOR_ADDRESS
    )
    if not admitted:
        attempt.delete()
    return admitted


def admit_sign_up(address: str) -> bool:
    """Counted apart from passwords, so that a lab's sign-ups never keep it from signing in."""
    SignInAttempt.objects.filter(created_at__lt=timezone.now() - WINDOW).delete()
    key = _digest(f"sign-up {address}")
    attempt = SignInAttempt.objects.create(account=key, address=key)
    admitted = SignInAttempt.objects.filter(address=key).count() <= settings.HUMDIAL_SIGN_UP_RATE
    if not admitted:
        attempt.delete()
    return admitted


def forget_attempts(username: str, address: str) -> None:
    _attempts(username, address).delete()


def _attempts(username: str, address: str) -> QuerySet[SignInAttempt]:
    return SignInAttempt.objects.filter(account=_digest(username), address=_digest(address))


def _digest(text: str) -> str:
    return salted_hmac(__name__, fold(text), algorithm="sha256").hexdigest()
