from django.db import models
from django.utils.translation import gettext_lazy as _

from challenge.readers.drive_record import HARMLESS_LATENESS
from challenge.storage.encryption import SecretField

COMMAND = "command"


class LiveSystem(models.Model):
    """How to reach a spoken dialogue system. It is shared by all challenges."""

    KEYS = ("key", "transcriber_key", "speech_key")

    name = models.CharField(_("Name"), max_length=200, unique=True)
    kind = models.CharField(max_length=32)  # a name in SYSTEM_KINDS
    url = models.CharField(_("Address"), max_length=500, blank=True)
    model = models.CharField(_("Model"), max_length=200, blank=True)
    key = SecretField(_("Key"), max_length=2000, blank=True)  # All three load encrypted.
    transcriber_key = SecretField(_("Key of the transcriber"), max_length=2000, blank=True)
    speech_key = SecretField(_("Key of the speech model"), max_length=2000, blank=True)
    dialect = models.CharField(_("Dialect"), max_length=32, blank=True)
    voice = models.CharField(_("Voice"), max_length=200, blank=True)
    instructions = models.TextField(_("System prompt"), max_length=20_000, blank=True)
    turn_detection = models.JSONField(_("Turn detection"), default=dict, blank=True)
    options = models.JSONField(_("Other options"), default=dict, blank=True)
    concurrency = models.PositiveSmallIntegerField(_("Sessions at once"), default=4)
    timeout = models.PositiveIntegerField(_("Time-out in seconds"), default=120)
    max_lateness = models.FloatField(_("Most lateness in seconds"), default=HARMLESS_LATENESS)
    test = models.ForeignKey("challenge.Job", models.SET_NULL, null=True, blank=True, related_name="+")  # the last
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name

    @property
    def is_command(self) -> bool:
        """A command runs on the worker's machine, so only the operator may set or change one."""
        return self.kind == COMMAND

    @property
    def pool(self) -> str:
        """The pool of its jobs. One runs at a time, so that its limit on sessions holds over all workers."""
        return f"system-{self.pk}"
