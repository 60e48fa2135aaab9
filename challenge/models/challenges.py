"""A challenge, its test items and its log."""

from dataclasses import replace

from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from challenge.common.problems import Message, Problem
from challenge.protocol import Protocol, find_protocol_warnings, parse_protocol
from challenge.readers.intake import ItemData


class Challenge(models.Model):
    """One protocol, one test set, one leaderboard."""

    slug = models.SlugField(max_length=80, unique=True, allow_unicode=False)
    name = models.CharField(_("Name"), max_length=200, unique=True)
    protocol_source = models.TextField()  # its own copy, so that an upgrade never changes a past score
    testset_digest = models.CharField(max_length=64, blank=True)  # empty until a test set is imported
    held_back = models.BooleanField(default=False, db_default=False)  # Teams get no inputs, and hand nothing in.
    simulated = models.BooleanField(default=False)
    synthetic = models.BooleanField(default=False, db_default=False)  # A speech model voiced its test set.
    deadline = models.DateTimeField(_("Deadline"), null=True, blank=True)
    deadline_zone = models.CharField(_("Time zone"), max_length=64, default="Etc/GMT+12")  # Anywhere on Earth
    max_attempts = models.PositiveSmallIntegerField(_("Attempts for each team"), default=3)
    requires_description = models.BooleanField(default=False)
    requires_image_digest = models.BooleanField(default=False)
    appeals_close = models.DateTimeField(null=True, blank=True)  # None: it takes no appeals
    max_appeals = models.PositiveSmallIntegerField(default=10)  # for each team
    event = models.ForeignKey("challenge.Event", models.PROTECT, null=True, blank=True, related_name="challenges")
    track = models.CharField(max_length=200, blank=True)  # an event's challenges of one track are entered together
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("challenge-overview", args=[self.slug])

    @property
    def protocol(self) -> Protocol:
        return parse_protocol(self.protocol_source, check=False)

    @property
    def protocol_warnings(self) -> list[Problem]:
        return find_protocol_warnings(self.protocol)

    @property
    def has_team_members(self) -> bool:
        return self.memberships.exclude(team=None).exists()


class Item(models.Model):
    """One test case. The fields are those of `ItemData`."""

    challenge = models.ForeignKey(Challenge, models.CASCADE, related_name="items")
    language = models.CharField(max_length=16)
    task = models.CharField(max_length=64)
    key = models.CharField(max_length=200)
    content = models.JSONField()
    audio = models.JSONField(default=dict)
    tags = models.JSONField(default=dict)
    left_out = models.JSONField(null=True, blank=True)  # a Message; such an item has no current responses
    withdrawn = models.BooleanField(default=False, db_default=False)  # left out by an organizer, who may undo it
    secrets = models.JSONField(default=dict)
    digest = models.CharField(max_length=64)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["challenge", "language", "task", "key"], name="one_item_per_key")
        ]

    def __str__(self) -> str:
        return self.key

    def to_data(self) -> ItemData:
        left_out = Message.from_json(self.left_out) if self.left_out else None
        return ItemData(self.language, self.task, self.key, self.content, self.audio, self.tags, left_out, self.secrets)

    def to_data_as_read(self) -> ItemData:
        """As if it were not withdrawn. Packages are read against this, so that an undo finds their replies."""
        return replace(self.to_data(), left_out=None) if self.withdrawn else self.to_data()


class LogEntry(models.Model):
    """Who did what, and why. Never changed."""

    challenge = models.ForeignKey(Challenge, models.CASCADE, related_name="log")
    actor = models.ForeignKey("challenge.User", models.PROTECT, null=True, related_name="+")  # None: the command line
    action = models.CharField(max_length=64)  # such as "rater.excluded"
    message = models.JSONField()
    reason = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
