"""The clips of a study, and their kinds."""

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _


class Kind(models.TextChoices):
    """Why a clip is put before a rater. Only real ratings enter a score."""

    REAL = "real", _("Real")
    PRACTICE = "practice", _("Practice")
    GOLD = "gold", _("Gold")
    TRAP = "trap", _("Trap")
    REPEAT = "repeat", _("Repeat")  # only an assignment is one: it shows a real clip again
    BESIDE = "beside", _("Part of a trial")  # only a clip is one: it is handed out with its lead


class Control(models.TextChoices):
    """The clips of a MUSHRA trial that are no team's."""

    HIDDEN_REFERENCE = "reference", _("Hidden reference")
    LOW_ANCHOR = "anchor35", _("Low-pass anchor, 3.5 kHz")
    MID_ANCHOR = "anchor70", _("Low-pass anchor, 7 kHz")


class Damage(models.TextChoices):
    """How a generated gold clip departs from the real reply it was made from."""

    STUTTER = "stutter", _("Stuttering and distorted")
    DROPOUTS = "dropouts", _("Broken up and muffled")
    SCRAMBLED = "scrambled", _("Words shuffled")


class Clip(models.Model):
    """One response as a study presents it. Example clips, gold clips and traps are further clips of a response.

    A trial of a side-by-side test is several clips. Its lead is the one that is assigned, reported and excluded.
    """

    class State(models.TextChoices):
        ACTIVE = "active", _("Active")
        RETIRED = "retired", _("Retired")  # the reply was replaced or penalised, or its team eliminated
        EXCLUDED = "excluded", _("Excluded")

    study = models.ForeignKey("annotation.Study", models.CASCADE, related_name="clips")
    response = models.ForeignKey("challenge.Response", models.CASCADE, related_name="clips")
    # These three repeat the response's, so that handing out a clip needs no join.
    team = models.ForeignKey("challenge.Team", models.CASCADE, related_name="+")
    item = models.ForeignKey("challenge.Item", models.CASCADE, related_name="+")
    language = models.CharField(max_length=20)

    kind = models.CharField(max_length=10, choices=Kind, default=Kind.REAL)
    state = models.CharField(max_length=10, choices=State, default=State.ACTIVE)
    dimensions = models.JSONField(default=list)  # those of the study's that apply to this response
    position = models.FloatField(default=0)  # random order of handing out
    extra_ratings = models.PositiveSmallIntegerField(default=0)  # wanted beyond the study's ratings_per_clip
    taken = models.PositiveIntegerField(default=0)  # real assignments, open or done, of raters who count

    # The clips of a trial only.
    lead = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="others")
    lineup = models.CharField(max_length=250, blank=True)  # on the lead: the ids of the trial's teams, ascending
    place = models.PositiveSmallIntegerField(default=0)  # in the trial: the lineup's teams first, then the controls
    # A control that is made from the test set's recording has no response, and holds that of its lead.
    control = models.CharField(max_length=10, choices=Control, blank=True)

    # Practice, gold and trap clips only.
    expected = models.JSONField(default=dict, blank=True)  # {dimension: level value}
    feedback = models.TextField(blank=True)
    damage = models.CharField(max_length=10, choices=Damage, blank=True)
    trap_answer = models.PositiveSmallIntegerField(null=True, blank=True)  # the number that the trap asks for
    marked_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["study", "response"],
                condition=models.Q(kind="real", lineup=""),
                name="one_real_clip_by_response",
            ),
            models.CheckConstraint(
                condition=models.Q(kind="beside", lead__isnull=False)
                | (~models.Q(kind="beside") & models.Q(lead=None)),
                name="a_clip_beside_another_has_a_lead",
            ),
            models.CheckConstraint(condition=~models.Q(kind="repeat"), name="a_clip_is_no_repeat"),
        ]
        indexes = [
            models.Index(
                fields=["study", "language", "kind", "state", "team", "taken", "position", "extra_ratings"],
                name="clip_pool",
            )
        ]

    def __str__(self) -> str:
        return f"Clip {self.pk}"

    @property
    def team_ids(self) -> tuple[int, ...]:
        """The teams of the trial that it leads."""
        return tuple(map(int, self.lineup.split()))
