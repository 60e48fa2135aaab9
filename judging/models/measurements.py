"""What scorers found, and the caches that let each recording be analysed once."""

from django.db import models

from challenge.storage.encryption import SecretField


class Measurement(models.Model):
    """One scorer's values for one response. Measuring again with other settings supersedes it."""

    response = models.ForeignKey("challenge.Response", models.CASCADE, related_name="measurements")
    scorer = models.CharField(max_length=64)
    values = models.JSONField()
    signature = models.CharField(max_length=200)  # the scorer's version, the speech detector and the task's options
    transcriber = models.CharField(max_length=300, blank=True)  # the one whose words were used, if any
    lacks_words = models.BooleanField(default=False)  # made without a transcript that it could have used
    current = models.BooleanField(default=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["response", "scorer"], condition=models.Q(current=True), name="one_current_measurement"
            )
        ]


class SpeechAnalysis(models.Model):
    """The speech spans or the words of a recording, under a key made of its hash and the settings used."""

    key = models.CharField(max_length=400, primary_key=True)
    rows = models.JSONField()


class TranscriberChoice(models.Model):
    """The transcriber that a site administrator chose. There is at most one, and it overrides the environment."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1)
    model = models.CharField(max_length=200)
    url = models.CharField(max_length=500, blank=True)  # empty for a local Whisper
    key = SecretField(max_length=500, blank=True)

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_transcriber_choice")]
