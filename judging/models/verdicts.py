from django.db import models
from django.utils.translation import gettext_lazy as _

from judging.models.judges import Judge


class JudgeAnswer(models.Model):
    """What is kept of every request to a judge."""

    class Status(models.TextChoices):
        SCORED = "scored", _("Scored")
        UNSCORED = "unscored", _("Unscored")
        SKIPPED = "skipped", _("No verdict needed")

    status = models.CharField(max_length=16, choices=Status, default=Status.SCORED)
    scores = models.JSONField(default=dict)  # by dimension key: a number on its scale, or a label
    rubric = models.CharField(max_length=64, blank=True)  # a hash of the protocol's words and the judge's settings
    cache_key = models.CharField(max_length=64, blank=True, db_index=True)  # a hash of the whole request
    cached = models.BooleanField(default=False)  # copied from an earlier verdict on the same request
    prompt_tokens = models.PositiveIntegerField(default=0)
    completion_tokens = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)
    model = models.CharField(max_length=200, blank=True)  # as the server named it
    settings = models.JSONField(default=dict)
    problem = models.JSONField(null=True, blank=True)  # a Message: why it is unscored
    reasons = models.JSONField(default=dict)  # by dimension key
    comment = models.TextField(blank=True)  # the judge's overall comment, or the reason for an overruling
    prompt = models.TextField(blank=True)
    raw_reply = models.TextField(blank=True)

    class Meta:
        abstract = True


class Verdict(JudgeAnswer):
    """One judgement of one response, or one failure to get it. Never changed: a later one supersedes it."""

    class Source(models.TextChoices):
        JUDGE = "judge", _("Judge")
        IMPORT = "import", _("Imported")
        SIMULATION = "simulation", _("Simulated")
        OVERRULING = "overruling", _("Overruled by an organizer")

    response = models.ForeignKey("challenge.Response", models.CASCADE, related_name="verdicts")
    judge = models.ForeignKey(Judge, models.PROTECT, null=True, blank=True, related_name="verdicts")
    source = models.CharField(max_length=16, choices=Source)
    repeat = models.PositiveSmallIntegerField(default=0)
    reply_length = models.PositiveIntegerField(null=True, blank=True)  # of `reply`, in characters
    author = models.ForeignKey("challenge.User", models.PROTECT, null=True, blank=True, related_name="+")
    job = models.ForeignKey("challenge.Job", models.SET_NULL, null=True, blank=True, related_name="verdicts")
    reply = models.TextField(blank=True)  # the words that were judged, where they are known

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["job"], condition=~models.Q(status="unscored"), name="one_verdict_per_job"),
            models.CheckConstraint(
                condition=models.Q(source="overruling", judge=None) & ~models.Q(comment="")
                | ~models.Q(source="overruling") & models.Q(judge__isnull=False),
                name="verdicts_have_a_judge_or_a_reason",
            ),
        ]


class PairVerdict(JudgeAnswer):
    """A judge's choice between two responses to one item, shown in this order. Its scores are "A", "B" or "tie"."""

    first = models.ForeignKey("challenge.Response", models.CASCADE, related_name="+")
    second = models.ForeignKey("challenge.Response", models.CASCADE, related_name="+")
    judge = models.ForeignKey(Judge, models.PROTECT, related_name="pair_verdicts")
    job = models.ForeignKey("challenge.Job", models.SET_NULL, null=True, blank=True, related_name="pair_verdicts")

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["job"], condition=~models.Q(status="unscored"), name="one_pair_verdict_per_job"
            )
        ]


class Withdrawal(models.Model):
    """Takes an overruling or an imported verdict out of force. The verdict itself stays on record."""

    verdict = models.OneToOneField(Verdict, models.CASCADE, related_name="withdrawal")
    author = models.ForeignKey("challenge.User", models.PROTECT, null=True, blank=True, related_name="+")
    reason = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)


class FlagDismissal(models.Model):
    """An organizer read a reply that the audit flagged, and found it harmless."""

    response = models.ForeignKey("challenge.Response", models.CASCADE, related_name="flag_dismissals")
    phrase = models.TextField()  # what was flagged; a flag for other words is a new one
    author = models.ForeignKey("challenge.User", models.PROTECT, null=True, blank=True, related_name="+")
    reason = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)
    lifted_at = models.DateTimeField(null=True, blank=True)  # when the flag was raised again
