"""Changes to a test set after its import."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from challenge.models.challenges import Item
from challenge.models.teams import Response


class Erratum(models.Model):
    """One item's withdrawal or correction. It stays on record when it is undone."""

    class Kind(models.TextChoices):
        WITHDRAWAL = "withdrawal", _("Withdrawn")
        CORRECTION = "correction", _("Corrected")

    item = models.ForeignKey(Item, models.CASCADE, related_name="errata")
    kind = models.CharField(max_length=16, choices=Kind)
    changes = models.JSONField(default=list)  # each has "field", "old" and "new"
    before = models.JSONField(default=dict)  # what a correction replaced: the item's "content", "tags" and "left_out"
    retired_examples = models.JSONField(default=list)  # the ids of the practice, gold and trap clips that it retired
    reason = models.TextField()
    author = models.ForeignKey("challenge.User", models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    undo_reason = models.TextField(blank=True)
    undone_by = models.ForeignKey("challenge.User", models.PROTECT, null=True, related_name="+")
    undone_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["id"]


class Shelf(models.Model):
    """Where a correction put the evidence that it outdated: on a copy of the response, which is in no submission."""

    erratum = models.ForeignKey(Erratum, models.CASCADE, related_name="shelves")
    response = models.ForeignKey(Response, models.CASCADE, related_name="+")
    copy = models.OneToOneField(Response, models.CASCADE, related_name="shelf")
