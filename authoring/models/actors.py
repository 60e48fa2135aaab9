"""Actors, and the parts that they are given."""

from django.db import models

from authoring.models.scripts import Script, Split


class Actor(models.Model):
    """One voice, in one split. Within an event, actors of one name are one person."""

    challenge = models.ForeignKey("challenge.Challenge", models.CASCADE, related_name="actors")
    # None until they get a link. A studio's actors and synthetic voices need none.
    user = models.ForeignKey("challenge.User", models.PROTECT, null=True, blank=True, related_name="+")
    name = models.CharField(max_length=200)
    language = models.CharField(max_length=16)
    split = models.CharField(max_length=8, choices=Split)
    synthetic = models.BooleanField(default=False)
    consent_text = models.TextField(blank=True)  # what they are asked to agree to; blank for the standard wording
    consented_to = models.TextField(blank=True)  # the wording as they saw it
    consented_at = models.DateTimeField(null=True, blank=True)
    withdrawn_at = models.DateTimeField(null=True, blank=True)
    held_in = models.JSONField(default=list, blank=True)  # the assembled sets that held their takes when they withdrew
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name

    @property
    def code(self) -> str:
        """Stands for the name in a test set."""
        return f"{self.pk:04}"


class Casting(models.Model):
    """Who speaks a part: the lines of one speaker in one script."""

    script = models.ForeignKey(Script, models.CASCADE, related_name="castings")
    speaker = models.CharField(max_length=16)
    actor = models.ForeignKey(Actor, models.CASCADE, related_name="castings")

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["script", "speaker"], name="one_actor_per_part"),
            models.UniqueConstraint(fields=["script", "actor"], name="one_part_per_actor"),
        ]
