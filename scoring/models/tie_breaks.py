from django.db import models


class TieBreak(models.Model):
    """A side-by-side test between teams that the leaderboard cannot part. It is never deleted."""

    challenge = models.ForeignKey("challenge.Challenge", models.CASCADE, related_name="tie_breaks")
    number = models.PositiveIntegerField()
    study = models.OneToOneField("annotation.Study", models.RESTRICT, related_name="tie_break")
    teams = models.JSONField()  # each team's id, name and official rank when it was started, best first
    created_by = models.ForeignKey("challenge.User", models.PROTECT, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    declared_at = models.DateTimeField(null=True, blank=True)
    # The ids of the ratings that counted at that moment, so that no later exclusion or version changes the outcome.
    answers = models.JSONField(default=list, blank=True)
    lost_trials = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["challenge", "number"], name="one_tie_break_per_number")]

    def __str__(self) -> str:
        return f"Tie-break {self.number}"

    @property
    def team_ids(self) -> set[int]:
        return {team["id"] for team in self.teams}
