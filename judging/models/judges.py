from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from challenge.storage.encryption import SecretField


class Judge(models.Model):
    """A source of verdicts, shared by all challenges. Only a judge that has an endpoint can be asked."""

    class Kind(models.TextChoices):
        ENDPOINT = "endpoint", _("Endpoint")
        IMPORTED = "imported", _("Imported")
        SIMULATED = "simulated", _("Simulated")

    name = models.CharField(_("Name"), max_length=200, unique=True)
    kind = models.CharField(max_length=16, choices=Kind, default=Kind.ENDPOINT)
    from_environment = models.BooleanField(default=False)  # its address and key are then never stored
    url = models.CharField(_("Address"), max_length=500, blank=True)
    model = models.CharField(_("Model"), max_length=200, blank=True)
    key = SecretField(_("Key"), max_length=2000, blank=True)  # it loads encrypted
    takes_audio = models.BooleanField(_("It takes audio"), default=False)
    temperature = models.FloatField(_("Temperature"), default=0)
    max_tokens = models.PositiveIntegerField(_("Most tokens in a reply"), default=4096)
    parameters = models.JSONField(_("Other parameters"), default=dict, blank=True)
    concurrency = models.PositiveSmallIntegerField(_("Requests at once"), default=8)
    timeout = models.PositiveSmallIntegerField(_("Time-out in seconds"), default=180)
    tries = models.PositiveSmallIntegerField(_("Tries for each verdict"), default=6)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name

    @property
    def pool(self) -> str:
        """The pool of its jobs, whose limit holds over all challenges and workers."""
        return f"judge-{self.pk}"

    @property
    def request_parameters(self) -> dict[str, Any]:
        return {**self.parameters, "temperature": float(self.temperature), "max_tokens": self.max_tokens}


class Appointment(models.Model):
    """A judge's part in one challenge."""

    challenge = models.ForeignKey("challenge.Challenge", models.CASCADE, related_name="appointments")
    judge = models.ForeignKey(Judge, models.PROTECT, related_name="appointments")
    official_tasks = models.JSONField(default=list)  # its verdicts on these enter the score
    compared = models.BooleanField(default=False)  # runs also ask it about the other tasks, for the audit
    repeats = models.PositiveSmallIntegerField(default=1)  # verdicts on each response; only the first can count

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["challenge", "judge"], name="one_appointment_per_judge")]


class Trial(models.Model):
    """One use of "Test this judge"."""

    judge = models.ForeignKey(Judge, models.CASCADE, related_name="trials")
    setup = models.CharField(max_length=64)  # a hash of the settings that were tried
    job = models.ForeignKey("challenge.Job", models.SET_NULL, null=True, blank=True, related_name="+")
    outcomes = models.JSONField(default=list)  # one for each pair of replies, so far
    error = models.JSONField(null=True, blank=True)  # a Message
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
