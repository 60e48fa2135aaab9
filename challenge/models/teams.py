"""Teams, the packages that they hand in, and the responses in those."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from challenge.common.problems import Report
from challenge.models.challenges import Challenge, Item
from challenge.protocol import Fault
from challenge.readers.intake import ItemId, ResponseData


class Team(models.Model):
    class Status(models.TextChoices):
        RANKED = "ranked", _("Ranked")
        BASELINE = "baseline", _("Baseline")
        LATE = "late", _("Late")
        UNRANKED = "unranked", _("Unranked")
        ELIMINATED = "eliminated", _("Not shortlisted")
        DISQUALIFIED = "disqualified", _("Disqualified")
        WITHDRAWN = "withdrawn", _("Withdrew")

    OUT = (Status.DISQUALIFIED, Status.WITHDRAWN)  # Such a team has a Departure, and no submission that counts.

    challenge = models.ForeignKey(Challenge, models.CASCADE, related_name="teams")
    entrant = models.ForeignKey(  # in an event: the same team in all its challenges
        "challenge.Entrant", models.PROTECT, null=True, blank=True, related_name="teams"
    )
    name = models.CharField(_("Name"), max_length=200)
    status = models.CharField(_("Status"), max_length=16, choices=Status, default=Status.RANKED)
    other_names = models.JSONField(default=list, blank=True)  # of its system or lab; masked for raters like its name
    architecture_level = models.CharField(  # declared, as audio does not reveal it
        _("Architecture level"), max_length=2, blank=True, choices=[(f"L{n}", f"L{n}") for n in range(4)]
    )
    submission = models.OneToOneField(  # the one that counts
        "challenge.Submission", models.SET_NULL, null=True, blank=True, related_name="+"
    )
    chosen_at = models.DateTimeField(null=True, blank=True)  # when an organizer last chose that one by hand
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["challenge", "name"], name="one_team_per_name"),
            models.UniqueConstraint(fields=["challenge", "entrant"], name="one_team_per_entrant"),
            models.UniqueConstraint(fields=["challenge"], condition=models.Q(status="baseline"), name="one_baseline"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def is_out(self) -> bool:
        return self.status in self.OUT


class Submission(models.Model):
    """One package that was handed in, whatever became of it."""

    class State(models.TextChoices):
        WAITING = "waiting", _("Being checked")
        ACCEPTED = "accepted", _("Accepted")
        UNCHANGED = "unchanged", _("Same as before")
        REJECTED = "rejected", _("Rejected")

    team = models.ForeignKey(Team, models.CASCADE, related_name="submissions")
    state = models.CharField(max_length=16, choices=State, default=State.WAITING)
    version = models.PositiveIntegerField(null=True, blank=True)  # counts accepted packages
    file_name = models.CharField(max_length=255)
    digest = models.CharField(max_length=64, blank=True)  # of the responses, however they were packed
    all_turns_digest = models.CharField(max_length=64, blank=True)  # the same, where the scored turn is a secret
    problems = models.JSONField(default=list)
    by_team = models.BooleanField(default=False)  # sent through the portal, as opposed to imported by an organizer
    late = models.BooleanField(default=False)
    description = models.FileField(max_length=200, blank=True)  # the system description, a PDF
    image_digest = models.CharField(_("Image digest"), max_length=71, blank=True)  # declared, and never checked
    hardware = models.CharField(_("Where it was run"), max_length=200, blank=True)
    run_by = models.CharField(_("Who ran it"), max_length=200, blank=True)
    drive = models.JSONField(null=True, blank=True)  # a DriveSummary, if a drive made the package
    job = models.ForeignKey("challenge.Job", models.SET_NULL, null=True, blank=True, related_name="+")
    submitted_by = models.ForeignKey("challenge.User", models.PROTECT, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["team", "version"], name="one_submission_per_version")]

    @property
    def report(self) -> Report:
        return Report.from_json(self.problems)

    @property
    def repeats_the_counted(self) -> bool:
        """Whether it equals the submission that counts. All turns are compared, so as not to reveal the scored one."""
        counted = self.team.submission
        return counted is not None and (counted.digest, counted.all_turns_digest) == (
            self.digest,
            self.all_turns_digest,
        )


class Departure(models.Model):
    """Why a team is out, and what it gets back if it is reinstated."""

    team = models.OneToOneField(Team, models.CASCADE, related_name="departure")
    status = models.CharField(max_length=16)  # the one that it had
    submission = models.ForeignKey(Submission, models.SET_NULL, null=True, blank=True, related_name="+")
    reason = models.TextField()
    by_team = models.BooleanField(default=False)  # then the reason is private
    author = models.ForeignKey("challenge.User", models.PROTECT, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)


class Take(models.Model):
    """What a drive recorded while it played one recording to a system."""

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="takes")
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    role = models.CharField(max_length=64)  # of the item's audio that was played
    events = models.JSONField()  # each has "at", "kind" and "text"
    omitted = models.PositiveIntegerField(default=0)  # events past the limit
    worst_lateness = models.FloatField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["submission", "item", "role"], name="one_take_per_recording")]


class Response(models.Model):
    """A team's answer to an item. Versions that give the same answer share the row, and so its evidence."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="responses")
    item = models.ForeignKey(Item, models.PROTECT, related_name="responses")
    submissions = models.ManyToManyField(Submission, related_name="responses")
    digest = models.CharField(max_length=64)
    content = models.JSONField(default=dict)
    audio = models.JSONField(default=dict)
    found_faults = models.JSONField(default=list)  # by the import
    faults = models.JSONField(default=list)  # in force, after any ruling by an organizer
    current = models.BooleanField(default=False)  # part of the submission that counts

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["team", "item", "digest"], name="one_response_per_content"),
            models.UniqueConstraint(
                fields=["team", "item"], condition=models.Q(current=True), name="one_current_response"
            ),
        ]

    def to_data(self) -> ResponseData:
        item = ItemId(self.item.language, self.item.task, self.item.key)
        return ResponseData(item, self.content, self.audio, [Fault(fault) for fault in self.faults])
