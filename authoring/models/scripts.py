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
    item = models.CharField(max_length=100)
    language = models.CharField(max_length=16)
    task = models.CharField(max_length=64)
    split = models.CharField(max_length=8, choices=Split, default=Split.TEST)
    status = models.CharField(max_length=16, choices=Status, default=Status.DRAFT)
    topic = models.CharField(max_length=200, blank=True)
    drafted_by = models.CharField(max_length=200, blank=True)  # the model; blank if it came from a spreadsheet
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

    script = models.ForeignKey(Script, models.CASCADE, related_name="lines")
    number = models.PositiveSmallIntegerField()  # from 1
    speaker = models.CharField(max_length=16, default="user")  # or "other", who needs a second voice
    text = models.TextField()
    emotion = models.CharField(max_length=40, blank=True)

    class Meta:
        ordering = ["script_id", "number"]
        constraints = [models.UniqueConstraint(fields=["script", "number"], name="one_line_per_number")]
