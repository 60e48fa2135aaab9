import re

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from challenge.common.problems import Message
from challenge.ui.tags.text import say

MAX_CHECK_PERCENT = 25


class Method(models.TextChoices):
    RATING = "rating", _("One clip at a time")
    PREFERENCE = "preference", _("Preference (A/B)")
    CMOS = "cmos", "CMOS"
    MUSHRA = "mushra", "MUSHRA"


class Study(models.Model):
    """A set of clips, the dimensions asked about them, and how a panel rates them."""

    class Purpose(models.TextChoices):
        OFFICIAL = "official", _("Official")
        AUDIT = "audit", _("Judge audit")
        COMPARISON = "comparison", _("Side-by-side test")

    class State(models.TextChoices):
        DRAFT = "draft", _("Not yet open")
        OPEN = "open", _("Open for rating")
        PAUSED = "paused", _("Paused")
        CLOSED = "closed", _("Closed")

    challenge = models.ForeignKey("challenge.Challenge", models.CASCADE, related_name="studies")
    name = models.CharField(max_length=200, blank=True)
    purpose = models.CharField(max_length=10, choices=Purpose, default=Purpose.OFFICIAL)
    dimensions = models.JSONField(default=list)  # keys of the protocol's dimensions
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    # Nobody chosen means that the challenge's whole panel takes part.
    chosen_raters = models.ManyToManyField("annotation.Rater", blank=True, related_name="chosen_for")

    method = models.CharField(max_length=10, choices=Method, default=Method.RATING)
    # Side-by-side tests only. Each trial is answered by `ratings_per_clip` raters.
    planned_trials = models.PositiveIntegerField(default=0)
    from_protocol = models.BooleanField(default=False)  # the one that a side-by-side protocol asks for
    allow_ties = models.BooleanField(default=True)
    has_reference = models.BooleanField(default=False)
    # Empty: the reference is the test set's recording.
    reference_team = models.ForeignKey("challenge.Team", models.RESTRICT, null=True, blank=True, related_name="+")

    # Empty: every rater of the clip's language.
    ratings_per_clip = models.PositiveSmallIntegerField(
        null=True, blank=True, default=3, validators=[MinValueValidator(1)]
    )
    # The most real clips for one rater. Empty: an even share.
    quota = models.PositiveIntegerField(null=True, blank=True, validators=[MinValueValidator(1)])
    level_loudness = models.BooleanField(default=True)
    refuse_hasty_ratings = models.BooleanField(default=True)

    ask_consent = models.BooleanField(default=True)
    ask_profile = models.BooleanField(default=True)
    ask_background = models.BooleanField(default=False)
    show_instructions = models.BooleanField(default=True)
    check_headphones = models.BooleanField(default=True)
    offer_practice = models.BooleanField(default=True)
    # By language. A language that is left out gets the standard wording.
    consent_text = models.JSONField(default=dict, blank=True)
    instructions = models.JSONField(default=dict, blank=True)

    # Checks for every 100 real clips.
    gold_percent = models.PositiveSmallIntegerField(default=4, validators=[MaxValueValidator(MAX_CHECK_PERCENT)])
    trap_percent = models.PositiveSmallIntegerField(default=2, validators=[MaxValueValidator(MAX_CHECK_PERCENT)])
    repeat_percent = models.PositiveSmallIntegerField(default=4, validators=[MaxValueValidator(MAX_CHECK_PERCENT)])
    break_minutes = models.PositiveSmallIntegerField(default=45)  # 0: no reminder

    created_at = models.DateTimeField(auto_now_add=True)
    opened_at = models.DateTimeField(null=True, blank=True)
    closed_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["challenge"], condition=models.Q(purpose="official"), name="one_official_study"
            ),
            models.UniqueConstraint(
                fields=["challenge"], condition=models.Q(from_protocol=True), name="one_study_from_the_protocol"
            ),
            # Scores and the audit choose their studies by purpose, so neither can meet a side-by-side answer.
            models.CheckConstraint(
                condition=models.Q(purpose__in=["official", "audit"], method="rating")
                | models.Q(purpose="comparison", method__in=["preference", "cmos", "mushra"]),
                name="only_a_comparison_is_side_by_side",
            ),
        ]

    def __str__(self) -> str:
        return say(self.title) or self.get_purpose_display()

    @property
    def title(self) -> Message | str:
        """Its name, which for a numbered study is shown in each reader's language."""
        if self.from_protocol:
            return Message("Side-by-side test")
        if numbered := re.fullmatch(r"Tie-break (\d+)", self.name):
            return Message("Tie-break %(number)s", number=numbered[1])
        if numbered := re.fullmatch(r"Side-by-side test (\d+)", self.name):
            return Message("Side-by-side test %(number)s", number=numbered[1])
        numbered = re.fullmatch(r"Judge audit (\d+)", self.name)
        return Message("Judge audit %(number)s", number=numbered[1]) if numbered else self.name

    @property
    def title_in_log(self) -> Message | str:
        return self.title or Message("the official study")

    @property
    def is_side_by_side(self) -> bool:
        return self.method != Method.RATING

    @property
    def method_title(self) -> str:
        """Scores given with no reference to hold them against are not comparable with MUSHRA's, so the name says so."""
        if self.method == Method.MUSHRA and not self.has_reference:
            return str(_("MUSHRA without a reference"))
        return self.get_method_display()
