"""A study's shared link, and the people who came by it."""

import secrets
from decimal import Decimal
from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator, URLValidator
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.crypto import get_random_string
from django.utils.translation import gettext_lazy as _

MAX_PEOPLE = 10_000

_word = RegexValidator(r"^[A-Za-z0-9_.\[\]-]+\Z", _("Use only the letters A to Z, digits and the signs _ - ."))


def new_link_token() -> str:
    return secrets.token_urlsafe(12)


def new_code() -> str:
    return get_random_string(8, "ABCDEFGHJKLMNPQRSTUVWXYZ23456789")  # None of them can be mistaken for another.


def _count(default: int, least: int, most: int) -> Any:
    return models.PositiveIntegerField(default=default, validators=[MinValueValidator(least), MaxValueValidator(most)])


def _amount() -> Any:
    return models.DecimalField(max_digits=8, decimal_places=2, default=Decimal(0), validators=[MinValueValidator(0)])


def _address() -> Any:
    return models.CharField(max_length=500, blank=True, validators=[URLValidator(["https", "http"])])


class Crowd(models.Model):
    """The terms on which anyone who has the link can take part in a study."""

    study = models.OneToOneField("annotation.Study", models.CASCADE, related_name="crowd")
    token = models.CharField(max_length=24, unique=True, default=new_link_token)  # It opens nobody's session.
    is_open = models.BooleanField(default=True)

    max_people = _count(100, 1, MAX_PEOPLE)
    arrivals_per_minute = _count(300, 1, MAX_PEOPLE)
    idle_minutes = _count(20, 1, 1440)
    batch_clips = _count(30, 1, 1000)
    qualifying_clips = _count(5, 0, 20)
    batch_checks = _count(4, 0, 100)
    allowed_misses = _count(1, 0, 20)  # in the qualifying set, and again in the batch

    id_parameter = models.CharField(max_length=50, default="PROLIFIC_PID", validators=[_word])
    study_parameter = models.CharField(max_length=50, default="STUDY_ID", blank=True, validators=[_word])
    session_parameter = models.CharField(max_length=50, default="SESSION_ID", blank=True, validators=[_word])
    completed_code = models.CharField(max_length=50, default=new_code, validators=[_word])
    screened_out_code = models.CharField(max_length=50, default=new_code, validators=[_word])
    failed_checks_code = models.CharField(max_length=50, default=new_code, validators=[_word])
    completed_url = _address()
    screened_out_url = _address()
    failed_checks_url = _address()

    reward = _amount()
    bonus = _amount()
    screened_out_reward = _amount()
    currency = models.CharField(max_length=10, default="GBP")

    def __str__(self) -> str:
        return f"Crowd of {self.study}"


class Participant(models.Model):
    """How far one person of a crowd has come. Their platform's id is here alone, and never in their rater's name."""

    class Stage(models.TextChoices):
        QUALIFYING = "qualifying", _("Qualifying")
        RATING = "rating", _("Rating the batch")
        COMPLETED = "completed", _("Batch completed")
        SCREENED_OUT = "screened_out", _("Screened out")
        FAILED_CHECKS = "failed_checks", _("Failed checks")
        ABANDONED = "abandoned", _("Abandoned")

    AT_WORK = (Stage.QUALIFYING, Stage.RATING)

    crowd = models.ForeignKey(Crowd, models.CASCADE, related_name="participants", db_index=False)
    rater = models.OneToOneField("annotation.Rater", models.CASCADE, related_name="participant")
    platform_id = models.CharField(max_length=100)
    platform_study = models.CharField(max_length=100, blank=True)
    platform_session = models.CharField(max_length=100, blank=True)
    browser = models.CharField(max_length=64)  # the hash of a cookie, which alone lets them back in

    stage = models.CharField(max_length=20, choices=Stage, default=Stage.QUALIFYING)
    batch_clips = models.PositiveIntegerField()  # as they were told on arriving
    # The gold clips and traps that they had been handed and had missed when they qualified.
    qualifying_clips = models.PositiveSmallIntegerField(default=0)
    qualifying_misses = models.PositiveSmallIntegerField(default=0)
    paid = models.DecimalField(max_digits=10, decimal_places=2, null=True, blank=True)

    arrived_at = models.DateTimeField(default=timezone.now)
    seen_at = models.DateTimeField(default=timezone.now)
    qualified_at = models.DateTimeField(null=True, blank=True)
    ended_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint("crowd", Lower("platform_id"), name="one_participant_by_id"),
            models.UniqueConstraint(fields=["crowd", "browser"], name="one_participant_by_browser"),
        ]

    def __str__(self) -> str:
        return f"Participant {self.pk}"
