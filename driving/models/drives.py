import uuid
from pathlib import Path

from django.conf import settings
from django.db import models

from challenge.models import Run
from driving.models.systems import LiveSystem


def drives_folder() -> Path:
    return Path(settings.HUMDIAL_UPLOADS) / "drives"


class Drive(models.Model):
    """A live system's pass through a challenge's test set, which ends as a team's submission."""

    State = Run.State
    OPEN = (State.RUNNING, State.PAUSED, State.STOPPED)

    team = models.ForeignKey("challenge.Team", models.CASCADE, related_name="drives")
    system = models.ForeignKey(LiveSystem, models.SET_NULL, null=True, blank=True, related_name="drives")
    # The cascade whose chat and speech models play the user, where the protocol has interactive dialogues.
    simulated_user = models.ForeignKey(LiveSystem, models.SET_NULL, null=True, blank=True, related_name="+")
    system_name = models.CharField(max_length=200)  # It stays when the system is removed.
    state = models.CharField(max_length=16, choices=State, default=State.RUNNING)
    token = models.UUIDField(default=uuid.uuid4)  # names its folder, as an id can come round again after a restore
    total = models.PositiveIntegerField(default=0)  # takes, like the next two
    done = models.PositiveIntegerField(default=0)
    failed = models.PositiveIntegerField(default=0)
    seconds_to_send = models.FloatField(default=0)  # of the user's audio that is left
    seconds_left = models.FloatField(null=True, blank=True)
    usage = models.JSONField(default=dict)
    last_problem = models.JSONField(null=True, blank=True)  # a Message: why the latest failed try failed
    gives_up = models.BooleanField(default=False)  # Takes that fail again are imported as missing replies.
    problems = models.JSONField(default=list)  # why it stopped, and then each take that failed
    job = models.ForeignKey("challenge.Job", models.SET_NULL, null=True, blank=True, related_name="+")  # the last
    submission = models.ForeignKey("challenge.Submission", models.SET_NULL, null=True, blank=True, related_name="+")
    started_by = models.ForeignKey("challenge.User", models.PROTECT, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-id"]

    @property
    def is_open(self) -> bool:
        return self.state in self.OPEN

    @property
    def folder(self) -> Path:
        """The package so far, from which the drive resumes."""
        return drives_folder() / self.token.hex
