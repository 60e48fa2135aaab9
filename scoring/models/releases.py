"""Releases, their addenda and feedback, and the key that seals them."""

from typing import Any

from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from challenge.storage.encryption import SecretField
from scoring.models.appeals import Appeal

NOTE_CHARACTERS = 2000


class Release(models.Model):
    """A frozen leaderboard. Afterwards it can only gain addenda, and change who may see it."""

    class Audience(models.TextChoices):
        ORGANIZERS = "organizers", _("Organizers only")
        TEAMS = "teams", _("Each team sees its own scores")
        PUBLIC = "public", _("Public")

    challenge = models.ForeignKey("challenge.Challenge", models.CASCADE, related_name="releases")
    number = models.PositiveIntegerField()
    signature = models.CharField(max_length=400)
    public_key = models.CharField(max_length=64, blank=True)  # of its seal; empty where the archive has none
    note = models.TextField(blank=True)
    unscored = models.PositiveIntegerField(default=0)
    accepted_because = models.TextField(blank=True)  # why it was frozen although something was unscored
    archive = models.FileField(max_length=200)
    # These repeat parts of the archive, so that pages need not open it.
    protocol_source = models.TextField()
    results = models.TextField()  # JSON in the archive's schema, without the items' values
    comparisons = models.TextField(blank=True)  # JSON: the results of its side-by-side tests, if it has any
    appeals = models.JSONField(default=list, blank=True)  # their outcomes, as far as anybody may know them
    declarations = models.JSONField(default=list, blank=True)  # of the teams' images and system descriptions
    fingerprint = models.JSONField()  # counts and hashes of the evidence, for "What changed"
    audience = models.CharField(_("Who may see it"), max_length=16, choices=Audience, default=Audience.ORGANIZERS)
    offers_archive = models.BooleanField(_("Let the public download the archive"), default=False)
    public_audit = models.TextField(blank=True)  # JSON: what its page says of the judge audit; empty to say nothing
    created_by = models.ForeignKey("challenge.User", models.PROTECT, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField()

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["challenge", "number"], name="one_release_per_number")]

    def get_absolute_url(self) -> str:
        return reverse("release", args=[self.challenge.slug, self.number])

    @property
    def shows_audit(self) -> bool:
        return bool(self.public_audit)

    @property
    def titled_appeals(self) -> list[tuple[dict[str, Any], str]]:
        return [(each, str(Appeal.State(each["outcome"]).label)) for each in self.appeals]

    @property
    def is_public(self) -> bool:
        return self.audience == self.Audience.PUBLIC


class Addendum(models.Model):
    """A correction of a release's note, shown wherever the note is. Never changed."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="addenda")
    text = models.TextField()
    created_by = models.ForeignKey("challenge.User", models.PROTECT, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]


class SigningKey(models.Model):
    """An Ed25519 key pair in hexadecimal. The one with the highest number seals this installation's releases."""

    number = models.PositiveIntegerField(unique=True)
    public_key = models.CharField(max_length=64)
    private_key = SecretField(max_length=64)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-number"]


class Feedback(models.Model):
    """What one team is told about its own replies in a release."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="feedback")
    team = models.ForeignKey("challenge.Team", models.CASCADE, related_name="feedback")
    team_name = models.CharField(max_length=200)  # when the release was frozen
    items = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["release", "team"], name="one_feedback_per_team")]
