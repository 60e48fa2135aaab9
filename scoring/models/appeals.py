"""A team's objection to the scores of one reply, and what came of it."""

from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

APPEAL_CHARACTERS = 4000


class Appeal(models.Model):
    class State(models.TextChoices):
        OPEN = "open", _("Awaiting a decision")
        JUDGING = "judging", _("With the judge")
        ANSWERED = "answered", _("Answered")
        OVERRULED = "overruled", _("Overruled by an organizer")
        REJUDGED = "rejudged", _("Judged again")

    UNDECIDED = (State.OPEN, State.JUDGING)

    challenge = models.ForeignKey("challenge.Challenge", models.CASCADE, related_name="appeals")
    number = models.PositiveIntegerField()
    release = models.ForeignKey("scoring.Release", models.CASCADE, related_name="+")  # whose feedback is contested
    response = models.ForeignKey("challenge.Response", models.CASCADE, related_name="appeals")  # as in that release
    item_name = models.CharField(max_length=300)  # what the team knows the item as
    text = models.TextField()  # This and the answer stay between the team and the organizers.
    created_by = models.ForeignKey("challenge.User", models.PROTECT, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    state = models.CharField(max_length=16, choices=State, default=State.OPEN)
    answer = models.TextField(blank=True)
    before = models.JSONField(default=dict)  # the judged scores by dimension, if it led to a new verdict
    after = models.JSONField(default=dict)
    job = models.ForeignKey("challenge.Job", models.SET_NULL, null=True, blank=True, related_name="+")
    decided_by = models.ForeignKey("challenge.User", models.PROTECT, null=True, blank=True, related_name="+")
    decided_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["challenge", "number"], name="one_appeal_per_number"),
            models.UniqueConstraint(fields=["release", "response"], name="one_appeal_per_released_reply"),
        ]

    def get_absolute_url(self) -> str:
        return reverse("appeal", args=[self.challenge.slug, self.number])

    @property
    def is_decided(self) -> bool:
        return self.state not in self.UNDECIDED
