from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from challenge.common.problems import Report
from challenge.models.challenges import Challenge


class Run(models.Model):
    """One pass over what is outstanding in a challenge, stage by stage."""

    class State(models.TextChoices):
        RUNNING = "running", _("Running")
        PAUSED = "paused", _("Paused")
        STOPPED = "stopped", _("Stopped by an error")
        DONE = "done", _("Finished")
        CANCELLED = "cancelled", _("Cancelled")

    challenge = models.ForeignKey(Challenge, models.CASCADE, related_name="runs")
    state = models.CharField(max_length=16, choices=State, default=State.RUNNING)
    stages = models.JSONField()  # names, in order
    planned = models.PositiveSmallIntegerField(default=0)  # how many of them have their jobs
    options = models.JSONField(default=dict)
    notes = models.JSONField(default=list)  # Messages: why a stage was skipped
    error = models.JSONField(null=True, blank=True)  # a Message: why it stopped
    started_by = models.ForeignKey("challenge.User", models.PROTECT, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-id"]


class Job(models.Model):
    """A unit of background work. The row holds all its state; a Celery message only wakes a worker to look for rows."""

    class State(models.TextChoices):
        PENDING = "pending", _("Waiting")
        RUNNING = "running", _("Running")
        DONE = "done", _("Finished")
        FAILED = "failed", _("Failed")
        CANCELLED = "cancelled", _("Cancelled")

    UNFINISHED = (State.PENDING, State.RUNNING)

    challenge = models.ForeignKey(Challenge, models.CASCADE, null=True, blank=True, related_name="jobs")
    run = models.ForeignKey(Run, models.CASCADE, null=True, blank=True, related_name="jobs")
    stage = models.CharField(max_length=64, blank=True)
    kind = models.CharField(max_length=64)  # a registered handler
    key = models.CharField(max_length=200)  # unique among unfinished jobs of a kind
    payload = models.JSONField(default=dict)
    queue = models.CharField(max_length=16, default="default")
    pool = models.CharField(max_length=64, blank=True)  # at most `pool_limit` of a pool run at once, over all workers
    pool_limit = models.PositiveSmallIntegerField(default=0)
    state = models.CharField(max_length=16, choices=State, default=State.PENDING)
    held = models.BooleanField(default=False)  # its run is paused or stopped
    attempts = models.PositiveSmallIntegerField(default=0)  # those that ended in a failure
    max_attempts = models.PositiveSmallIntegerField(default=5)
    lost_leases = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now)  # pending: when it may start; running: when its lease ends
    lease = models.CharField(max_length=32, blank=True)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    result = models.JSONField(null=True, blank=True)
    problems = models.JSONField(default=list)  # why the last attempt failed
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["kind", "key"], condition=models.Q(state__in=["pending", "running"]), name="one_unfinished_job"
            )
        ]
        indexes = [
            models.Index(fields=["state", "queue", "held", "due_at", "id"], name="job_in_turn"),
            models.Index(fields=["run", "state"]),
        ]

    @property
    def finished(self) -> bool:
        return self.state not in self.UNFINISHED

    @property
    def is_last_attempt(self) -> bool:
        return self.attempts + 1 >= self.max_attempts

    @property
    def report(self) -> Report:
        return Report.from_json(self.problems)


class Worker(models.Model):
    """A worker's sign of life, so that pages can say when nobody is working."""

    name = models.CharField(max_length=200, unique=True)
    queues = models.JSONField()
    seen_at = models.DateTimeField()
