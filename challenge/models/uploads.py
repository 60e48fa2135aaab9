import uuid
from pathlib import Path

from django.conf import settings
from django.db import models

from challenge.models.challenges import Challenge
from challenge.models.people import User


class Upload(models.Model):
    """A file that arrives in pieces. The first `received` bytes of it are safely on disk."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    challenge = models.ForeignKey(Challenge, models.CASCADE, related_name="uploads")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    name = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField()
    fingerprint = models.CharField(max_length=128, blank=True)  # the sender's, to recognise the file after a break
    received = models.PositiveBigIntegerField(default=0)
    claimed = models.BooleanField(default=False)  # an import has the file; the row stays to answer a repeated request
    updated_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-updated_at"]

    @property
    def complete(self) -> bool:
        return self.received == self.size

    @property
    def path(self) -> Path:
        return Path(settings.HUMDIAL_UPLOADS) / f"{self.id}.part"
