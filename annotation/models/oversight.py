"""Raters' problem reports, and organizers' decisions about raters and clips."""

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class ProblemReport(models.Model):
    """A rater's report that a clip cannot be rated, and what an organizer made of it."""

    class Problem(models.TextChoices):
        BAD_AUDIO = "bad_audio", _("The audio is silent, cut off or will not play")
        WRONG_LANGUAGE = "wrong_language", _("The reply is in the wrong language")
        NAMES_SYSTEM = "names_system", _("The reply names its system or team")
        OTHER = "other", _("Something else")

    class State(models.TextChoices):
        OPEN = "open", _("Waiting")
        REQUEUED = "requeued", _("Requeued")
        EXCLUDED = "excluded", _("Excluded")

    assignment = models.ForeignKey("annotation.Assignment", models.CASCADE, related_name="problems")
    problem = models.CharField(max_length=20, choices=Problem)
    note = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    reason = models.TextField(blank=True)
    resolved_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    resolved_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.get_problem_display()


class Exclusion(models.Model):
    """Who took a rater's or a clip's ratings out of the scores and why. Undoing it fills in the `lifted` fields."""

    challenge = models.ForeignKey("challenge.Challenge", models.CASCADE, related_name="exclusions")
    rater = models.ForeignKey("annotation.Rater", models.CASCADE, null=True, blank=True, related_name="exclusions")
    clip = models.ForeignKey("annotation.Clip", models.CASCADE, null=True, blank=True, related_name="exclusions")
    reason = models.TextField()
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    lifted_reason = models.TextField(blank=True)
    lifted_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    lifted_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(rater=None, clip__isnull=False) | models.Q(rater__isnull=False, clip=None),
                name="an_exclusion_is_of_a_rater_or_a_clip",
            )
        ]

    def __str__(self) -> str:
        return f"Exclusion of {self.rater or self.clip}"


class Dismissal(models.Model):
    """Who found a rater's flags to be no cause for worry, and why. Undoing it fills in the `lifted` fields."""

    study = models.ForeignKey("annotation.Study", models.CASCADE, related_name="dismissals")
    rater = models.ForeignKey("annotation.Rater", models.CASCADE, related_name="dismissals")
    evidence = models.JSONField()  # by the key of each flag, how much evidence there was for it
    reason = models.TextField()
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    lifted_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    lifted_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Dismissal of the flags of {self.rater}"
