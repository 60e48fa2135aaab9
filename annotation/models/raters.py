from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Rater(models.Model):
    """A member of a challenge's panel for one language. Imported and simulated raters have no account."""

    class State(models.TextChoices):
        ACTIVE = "active", _("Active")
        PAUSED = "paused", _("Paused")
        EXCLUDED = "excluded", _("Excluded")

    class Education(models.TextChoices):
        SECONDARY = "secondary", _("Secondary school")
        BACHELOR = "bachelor", _("Bachelor's degree, or studying for one")
        POSTGRADUATE = "postgraduate", _("Master's degree or doctorate, or studying for one")
        UNDISCLOSED = "undisclosed", _("Prefer not to say")

    class Experience(models.TextChoices):
        NONE = "none", _("This is my first listening test")
        SOME = "some", _("I have done a few listening tests")
        EXPERT = "expert", _("I work with speech or annotate it regularly")
        UNDISCLOSED = "undisclosed", _("Prefer not to say")

    class Proficiency(models.TextChoices):
        NATIVE = "native", _("Native speaker")
        FLUENT = "fluent", _("Fluent")
        LEARNER = "learner", _("Still learning it")
        UNDISCLOSED = "undisclosed", _("Prefer not to say")

    challenge = models.ForeignKey("challenge.Challenge", models.CASCADE, related_name="raters")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="raters")
    name = models.CharField(max_length=200)
    language = models.CharField(max_length=20)
    state = models.CharField(max_length=10, choices=State, default=State.ACTIVE)
    # The two causes of a pause. They outlast an exclusion, so that undoing one decision leaves the others.
    paused_by_organizer = models.BooleanField(default=False)
    link_revoked = models.BooleanField(default=False)
    simulated = models.BooleanField(default=False)
    # Someone who came by a shared link rates one batch of that study, and is on no other study's panel.
    crowd = models.ForeignKey("annotation.Crowd", models.CASCADE, null=True, blank=True, related_name="+")

    education = models.CharField(max_length=20, choices=Education, blank=True)
    experience = models.CharField(max_length=20, choices=Experience, blank=True)
    proficiency = models.CharField(max_length=20, choices=Proficiency, blank=True)
    background = models.JSONField(null=True, blank=True)  # {question: answer}, never shown for one person
    consented_at = models.DateTimeField(null=True, blank=True)
    consented_to = models.TextField(blank=True)  # the wording, which an organizer may change later
    headphone_failures = models.PositiveIntegerField(default=0)
    headphones_passed_at = models.DateTimeField(null=True, blank=True)

    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["challenge", "name", "language"], name="one_rater_by_name_and_language"),
            models.UniqueConstraint(fields=["challenge", "user"], name="one_rater_by_account"),
        ]

    def __str__(self) -> str:
        return self.name


class Seat(models.Model):
    """Where one rater stands in one study. It is made when they first open the rating page."""

    study = models.ForeignKey("annotation.Study", models.CASCADE, related_name="seats")
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="seats")
    briefed_at = models.DateTimeField(null=True, blank=True)
    seen_at = models.DateTimeField(default=timezone.now)
    last_rated_at = models.DateTimeField(null=True, blank=True)
    share = models.PositiveIntegerField(default=0)  # their quota of real clips when it was last worked out

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "rater"], name="one_seat_by_rater")]

    def __str__(self) -> str:
        return f"{self.rater} in {self.study}"
