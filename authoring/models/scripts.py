from django.db import models
from django.utils.translation import pgettext_lazy


class Split(models.TextChoices):
    TEST = "test", pgettext_lazy("split", "Test")
    DEV = "dev", pgettext_lazy("split", "Dev")


class Script(models.Model):
    """The words of one item of a test set that is being built. Only an approved script is recorded."""

    class Status(models.TextChoices):
        DRAFT = "draft", pgettext_lazy("script", "To review")
        APPROVED = "approved", pgettext_lazy("script", "Approved")
        REJECTED = "rejected", pgettext_lazy("script", "Rejected")

    challenge = models.ForeignKey("challenge.Challenge", models.CASCADE, related_name="scripts")
    item = models.CharField(max_length=200)
    language = models.CharField(max_length=16)
    task = models.CharField(max_length=64)
    split = models.CharField(max_length=8, choices=Split, default=Split.TEST)
    status = models.CharField(max_length=16, choices=Status, default=Status.DRAFT)
    topic = models.TextField(blank=True)
    drafted_by = models.TextField(blank=True)  # the model, if one did
    premise = models.TextField(blank=True)  # the event or the hidden cause that the model wrote the dialogue about
    faults = models.JSONField(default=list, blank=True)  # Problems: what the checks found when it was last written
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["challenge", "language", "task", "item"], name="one_script_per_item")
        ]

    def __str__(self) -> str:
        return self.item


class Line(models.Model):
    """What one speaker says without a stop. The task says which line is the cue, and `[break]` marks a pause."""

    EMOTION_CHARACTERS = 40

    script = models.ForeignKey(Script, models.CASCADE, related_name="lines")
    number = models.PositiveIntegerField()  # gives the order; a spreadsheet's numbers are kept
    speaker = models.CharField(max_length=16, default="user")  # or "other", who needs a second voice
    text = models.TextField()
    emotion = models.CharField(max_length=EMOTION_CHARACTERS, blank=True)

    class Meta:
        ordering = ["script_id", "number"]
        constraints = [models.UniqueConstraint(fields=["script", "number"], name="one_line_per_number")]
