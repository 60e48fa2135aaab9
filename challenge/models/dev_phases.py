"""A dev phase: its rules, the uploads that it scores, and what each team has spent."""

from django.db import models

from challenge.models.challenges import Challenge
from challenge.models.teams import Submission, Team


class DevPhase(models.Model):
    """Makes a challenge a dev phase, which scores each accepted upload at once and tells the team."""

    challenge = models.OneToOneField(Challenge, models.CASCADE, related_name="+")
    daily_uploads = models.PositiveSmallIntegerField()  # for each team, in place of attempts
    judge_calls = models.PositiveIntegerField(null=True, blank=True)  # for each team in all; None: no limit


class DevUpload(models.Model):
    """A submission that was accepted in a dev phase. A team sees the scores of no other before a release."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="dev_uploads")
    submission = models.OneToOneField(Submission, models.CASCADE, related_name="dev_upload")
    run = models.ForeignKey("challenge.Run", models.SET_NULL, null=True, blank=True, related_name="+")
    shown = models.BooleanField(default=False)  # the team put it on the live leaderboard

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["team"], condition=models.Q(shown=True), name="one_shown_upload")
        ]


class JudgeSpending(models.Model):
    """It is a counter, and not a count of verdicts, because a call is charged before it is made."""

    team = models.OneToOneField(Team, models.CASCADE, related_name="+")
    calls = models.PositiveIntegerField(default=0)
