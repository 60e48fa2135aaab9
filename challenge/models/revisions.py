from django.db import models


class Revision(models.Model):
    """A random token that the database replaces whenever something in its scope changes.

    Only the triggers of `challenge.storage.revisions` write these rows. Backups leave them out.
    """

    class Scope(models.TextChoices):
        TEAM = "team"
        VERDICTS = "verdicts"  # of a team
        RATINGS = "ratings"  # of a team, with its clips
        CHALLENGE = "challenge"
        RATERS = "raters"  # of a challenge
        RATING_ROWS = "rating_rows"  # of a study, in one block of ids
        ASSIGNMENT_ROWS = "assignment_rows"  # likewise
        SITE = "site"  # what all challenges share, such as judges
        TRIGGERS = "triggers"  # it has a row only while the triggers are installed

    scope = models.CharField(max_length=16, choices=Scope)
    key = models.BigIntegerField()  # of the team, challenge or block; a foreign key would make writers wait for a row
    token = models.UUIDField()

    class Meta:
        indexes = [models.Index(fields=["scope", "key"], name="revision_by_scope")]
