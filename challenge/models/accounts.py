"""Sign-in links, sign-in attempts and the receipts of requests."""

from datetime import timedelta
from typing import Literal

from django.db import models
from django.utils import timezone

from challenge.models.people import Membership, User


class SignInLink(models.Model):
    """A personal link. Only its hash is kept, so it can be shown just once."""

    user = models.ForeignKey(User, models.CASCADE, related_name="links")
    # None: a site administrator's link, which belongs to no challenge.
    membership = models.ForeignKey(Membership, models.CASCADE, null=True, blank=True, related_name="links")
    digest = models.CharField(max_length=64, unique=True)
    language = models.CharField(max_length=16, blank=True)  # in which the pages open
    issued_by = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField()
    revoked_at = models.DateTimeField(null=True, blank=True)
    last_used_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-id"]

    @property
    def days(self) -> int:
        """The number of days for which the link was made."""
        return max(1, round((self.expires_at - self.created_at) / timedelta(days=1)))

    @property
    def state(self) -> Literal["valid", "expired", "revoked"]:
        if self.revoked_at:
            return "revoked"
        return "valid" if self.expires_at > timezone.now() else "expired"


class SignInAttempt(models.Model):
    """A recent try at a password that has not succeeded. In the database, so that all web servers count together."""

    account = models.CharField(max_length=64, db_index=True)  # hashed, as people type passwords into the wrong box
    address = models.CharField(max_length=64, db_index=True)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)


class Receipt(models.Model):
    """The encrypted result of a request that must not be carried out twice."""

    digest = models.CharField(max_length=64, unique=True)
    sealed = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)
