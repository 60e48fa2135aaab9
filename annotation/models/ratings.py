import secrets

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotation.models.clips import Kind


class Source(models.TextChoices):
    PAGE = "page", _("Rating page")
    IMPORT = "import", _("Imported table")
    KIT = "kit", _("Blinded kit")
    SIMULATION = "simulation", _("Simulation")


def new_token() -> str:
    return secrets.token_hex(12)


class Assignment(models.Model):
    """One clip or trial put before one rater. Its token is the only name of it that the rater ever sees."""

    class State(models.TextChoices):
        OPEN = "open", _("Handed out")
        DONE = "done", _("Rated")
        RETURNED = "returned", _("Returned to the pool")
        REPORTED = "reported", _("Problem reported")

    study = models.ForeignKey("annotation.Study", models.CASCADE, related_name="assignments", db_index=False)
    clip = models.ForeignKey("annotation.Clip", models.CASCADE, related_name="assignments")
    rater = models.ForeignKey("annotation.Rater", models.RESTRICT, related_name="assignments", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.REAL)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    source = models.CharField(max_length=10, choices=Source, default=Source.PAGE)  # only the page's are abandoned
    token = models.CharField(max_length=24, unique=True, default=new_token)
    order = models.JSONField(null=True, blank=True)  # of a trial: the places of its clips, in the order shown

    created_at = models.DateTimeField(default=timezone.now)
    handed_at = models.DateTimeField(default=timezone.now)  # moves when a returned clip is handed out again
    rated_at = models.DateTimeField(null=True, blank=True)  # of the first rating; a correction leaves it
    revision = models.PositiveIntegerField(default=0)  # how many times scores were stored
    listened_seconds = models.FloatField(null=True, blank=True)
    spent_seconds = models.FloatField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["rater", "clip", "kind"], name="one_assignment_by_rater_and_clip")
        ]
        indexes = [
            models.Index(fields=["study", "state", "source"], name="assignment_by_state"),
            models.Index(
                fields=[
                    *("rater", "study", "state", "kind", "source", "clip"),
                    *("rated_at", "spent_seconds", "listened_seconds"),  # for adding up hours without the table
                ],
                name="assignment_by_rater",
            ),
            models.Index(fields=["rater", "study", "handed_at"], name="assignment_by_time"),
        ]

    def __str__(self) -> str:
        return f"Assignment {self.pk}"


class Rating(models.Model):
    """One person's answer on one dimension of one clip. A correction adds a row and clears `current` here.

    The answer to a pair is stored on its lead, and says how much better that clip is than the other.
    """

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="ratings")
    # These four repeat the assignment's, so that a whole study is read with no join. MUSHRA rates each of its clips.
    study = models.ForeignKey("annotation.Study", models.CASCADE, related_name="ratings", db_index=False)
    clip = models.ForeignKey("annotation.Clip", models.RESTRICT, related_name="ratings")
    rater = models.ForeignKey("annotation.Rater", models.RESTRICT, related_name="ratings")
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.REAL)

    dimension = models.CharField(max_length=100)
    score = models.FloatField(null=True, blank=True)  # on an ordered scale
    label = models.CharField(max_length=100, blank=True)  # where the levels have no order

    current = models.BooleanField(default=True)
    source = models.CharField(max_length=10, choices=Source, default=Source.PAGE)
    rated_at = models.DateTimeField(default=timezone.now)
    # Who stored it and why, when that was not the rater: an import, or a correction by import.
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+", db_index=False
    )
    reason = models.CharField(max_length=300, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["assignment", "dimension", "clip"], condition=models.Q(current=True), name="one_current_rating"
            ),
            models.CheckConstraint(
                condition=models.Q(score__isnull=False, label="") | (models.Q(score=None) & ~models.Q(label="")),
                name="a_rating_is_a_score_or_a_label",
            ),
        ]
        indexes = [
            # It holds all that dashboards and scores read, so that they never visit the table.
            models.Index(
                fields=[
                    *("study", "kind", "dimension", "rated_at"),
                    *("current", "rater", "clip", "score", "label", "source"),
                ],
                name="rating_by_study",
            )
        ]

    def __str__(self) -> str:
        return f"{self.dimension}: {self.value}"

    @property
    def value(self) -> int | float | str:
        """The level's value as the protocol writes it."""
        if self.score is None:
            return self.label
        return int(self.score) if self.score == int(self.score) else self.score
