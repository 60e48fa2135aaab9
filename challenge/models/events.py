"""An event, its teams, their registrations, and what organizers announce to them."""

from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _


class Event(models.Model):
    """Challenges with one set of teams and people. Its roles are held in each of its challenges alike."""

    slug = models.SlugField(max_length=80, unique=True)
    name = models.CharField(_("Name"), max_length=200, unique=True)
    description = models.TextField(blank=True)
    rules = models.TextField(blank=True)
    is_public = models.BooleanField(default=False)
    registration_open = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("event-page", args=[self.slug])


class Entrant(models.Model):
    """A team of an event. It has a `Team` in each challenge that it enters, and at least one."""

    event = models.ForeignKey(Event, models.CASCADE, related_name="entrants")
    name = models.CharField(max_length=200)
    affiliation = models.CharField(max_length=200, blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["event", "name"], name="one_entrant_per_name")]

    def __str__(self) -> str:
        return self.name


class Registration(models.Model):
    """What a team sent when it signed up. It gives no rights until an organizer approves it."""

    class State(models.TextChoices):
        PENDING = "pending", _("Waiting")
        APPROVED = "approved", _("Approved")
        DECLINED = "declined", _("Declined")

    event = models.ForeignKey(Event, models.CASCADE, related_name="registrations")
    name = models.CharField(max_length=200)
    affiliation = models.CharField(max_length=200, blank=True)
    members = models.JSONField()  # each has "name" and "email"
    tracks = models.JSONField()  # their names
    language = models.CharField(max_length=16, blank=True)  # of its links and mail
    accepted_rules = models.TextField(null=True, blank=True)  # noqa: DJ001  The wording; None for an imported team.
    state = models.CharField(max_length=16, choices=State, default=State.PENDING)
    reason = models.TextField(blank=True)  # why it was declined
    entrant = models.ForeignKey(Entrant, models.SET_NULL, null=True, blank=True, related_name="registrations")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name


class Announcement(models.Model):
    """A notice in the portal: for one team, a challenge's teams, or all those of its event."""

    challenge = models.ForeignKey("challenge.Challenge", models.CASCADE, related_name="announcements")
    event = models.ForeignKey(Event, models.CASCADE, null=True, blank=True, related_name="announcements")
    team = models.ForeignKey("challenge.Team", models.CASCADE, null=True, blank=True, related_name="announcements")
    subject = models.JSONField()  # an organizer's text, or a Message
    body = models.JSONField()  # the same
    link = models.CharField(max_length=400, blank=True)  # the path of a page that says more
    author = models.ForeignKey("challenge.User", models.PROTECT, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
