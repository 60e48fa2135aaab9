from django.db import models
from django.utils import timezone


class ApiToken(models.Model):
    """A token for the API, which has its user's rights. Only its hash is stored."""

    user = models.ForeignKey("challenge.User", models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=200)
    digest = models.CharField(max_length=64, unique=True)
    session_epoch = models.PositiveIntegerField()  # so that revoking a sign-in link ends the tokens made with it
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField()
    revoked_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-id"]

    @property
    def is_valid(self) -> bool:
        standing = self.user.is_active and self.session_epoch == self.user.session_epoch
        return standing and self.revoked_at is None and self.expires_at > timezone.now()
