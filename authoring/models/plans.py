from django.db import models


class Plan(models.Model):
    """What a challenge's scripts are drafted from, and how many are wanted."""

    challenge = models.OneToOneField("challenge.Challenge", models.CASCADE, related_name="+")
    material = models.JSONField(default=dict)  # by language, where the organizers have changed ours
    counts = models.JSONField(default=dict)  # by "language/task/split"
    started_at = models.DateTimeField(null=True, blank=True)  # of the latest drafting
