from django.db import models

from authoring.models.actors import Actor
from authoring.models.scripts import Split


class Assembly(models.Model):
    """One pass from accepted takes to a test set. The row outlives its archive, to say whose voice went into it."""

    challenge = models.ForeignKey("challenge.Challenge", models.CASCADE, related_name="assemblies")
    split = models.CharField(max_length=8, choices=Split)
    job = models.OneToOneField("challenge.Job", models.CASCADE, related_name="+")  # Its result has the datasheet.
    actors = models.ManyToManyField(Actor, related_name="assemblies")
    digest = models.CharField(max_length=64, blank=True)  # of the scripts and takes that it was made from
    is_kept = models.BooleanField(default=False)  # until a later one replaces it, or one of its actors withdraws

    class Meta:
        ordering = ["-id"]

    @property
    def storage_name(self) -> str:
        """It can be made again from the takes, so backups leave it out."""
        return f"cache/assemblies/{self.challenge_id}/{self.pk}.zip"

    @property
    def file_name(self) -> str:
        return f"{self.challenge.slug}-{self.split}-{self.pk}.zip"


class EmotionCheck(models.Model):
    """Names the challenge in which raters say what emotion they hear in this one's takes."""

    challenge = models.OneToOneField("challenge.Challenge", models.CASCADE, related_name="+")
    listening = models.OneToOneField("challenge.Challenge", models.CASCADE, related_name="+")
