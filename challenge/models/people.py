"""Users, and the roles that they hold in challenges."""

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_lazy as _


class User(AbstractUser):
    """A superuser is a site administrator."""

    name = models.CharField(_("Name"), max_length=200, blank=True)
    first_name = None  # type: ignore[assignment]
    last_name = None  # type: ignore[assignment]
    session_epoch = models.PositiveIntegerField(default=0)  # raising it ends all of the user's sessions

    def __str__(self) -> str:
        return self.name or self.username

    def _get_session_auth_hash(self, secret: str | None = None) -> str:
        value = f"{self.password}/{self.session_epoch}"
        return salted_hmac("challenge.User.session", value, secret=secret, algorithm="sha256").hexdigest()


class Role(models.TextChoices):
    ORGANIZER = "organizer", _("Organizer")
    AUDITOR = "auditor", _("Auditor")
    RATER = "rater", _("Rater")
    TEAM = "team", _("Team member")
    ACTOR = "actor", _("Actor")


class Membership(models.Model):
    """One role of one user in one challenge. A user may hold several."""

    challenge = models.ForeignKey("challenge.Challenge", models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=16, choices=Role)
    team = models.ForeignKey("challenge.Team", models.CASCADE, null=True, blank=True, related_name="memberships")
    hides_teams = models.BooleanField(default=False)  # an organizer who also rates, and stays blind meanwhile
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["challenge", "user", "role"], name="one_membership_per_role"),
            models.CheckConstraint(
                condition=models.Q(role="team", team__isnull=False) | (~models.Q(role="team") & models.Q(team=None)),
                name="team_members_have_a_team",
            ),
        ]
