from django.db import models
from django.utils.translation import pgettext_lazy

from authoring.models.actors import Actor
from authoring.models.scripts import Line

TAKES_FOLDER = "takes/"


class Take(models.Model):
    """The latest recording of a line. A retake is a new row in its place, so one id always means the same audio."""

    class Source(models.TextChoices):
        BOOTH = "booth", pgettext_lazy("take", "Browser")
        STUDIO = "studio", pgettext_lazy("take", "Studio")
        SYNTHETIC = "synthetic", pgettext_lazy("take", "Synthetic")

    class State(models.TextChoices):
        PENDING = "pending", pgettext_lazy("take", "To review")
        AGAIN = "again", pgettext_lazy("take", "Asked again")
        ACCEPTED = "accepted", pgettext_lazy("take", "Accepted")

    line = models.ForeignKey(Line, models.CASCADE, related_name="takes")
    actor = models.ForeignKey(Actor, models.CASCADE, related_name="takes")
    # What the line said when it was recorded. The take stops counting if the line is edited.
    text = models.TextField()
    emotion = models.CharField(max_length=40, blank=True)
    source = models.CharField(max_length=16, choices=Source)
    sha256 = models.CharField(max_length=64)
    seconds = models.FloatField()
    rate = models.PositiveIntegerField()
    settings = models.JSONField(default=dict, blank=True)  # what the browser or the speech endpoint really used
    levels = models.JSONField(default=dict)  # in decibels: peak, speech and above_noise
    faults = models.JSONField(default=list, blank=True)
    transcript = models.TextField(null=True, blank=True)  # noqa: DJ001 - None until it is transcribed
    error_rate = models.FloatField(null=True, blank=True)  # of the transcript against the line
    state = models.CharField(max_length=16, choices=State, default=State.PENDING)
    note = models.TextField(blank=True)  # what the reviewer asked for; a retake inherits it
    reviewed_by = models.ForeignKey("challenge.User", models.PROTECT, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["line__script_id", "line__number"]
        constraints = [models.UniqueConstraint(fields=["line"], name="one_take_per_line")]

    @property
    def storage_name(self) -> str:
        """Each actor has a folder that nothing else shares, so that a withdrawal can delete all of it."""
        return f"{TAKES_FOLDER}{self.actor_id}/{self.sha256}"
