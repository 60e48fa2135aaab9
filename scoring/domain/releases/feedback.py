"""A team's stored feedback, made ready for the team to read."""

from contextlib import suppress

from challenge.common.problems import InputError
from challenge.domain.team_inputs import known_names
from scoring.domain.duplex.protocols import has_anchors
from scoring.domain.exports.feedback import list_feedback, name_items
from scoring.domain.releases.stored import release_record
from scoring.models.releases import Feedback


def present_feedback(feedback: Feedback) -> Feedback:
    """Adds the names that teams know the items by. A release does not store them."""
    release = feedback.release
    if feedback.items and "task" not in feedback.items[0] and has_anchors(release.challenge.protocol):
        # Version 0.1.0 stored no labels and no order, but the archive has all that they come from.
        with suppress(InputError):  # If the archive is lost or damaged, the team still gets what was stored.
            record = release_record(release)
            record.item_names = {}
            feedback.items = list_feedback(record)[feedback.team_name]
            feedback.save(update_fields=["items"])
    feedback.items = name_items(feedback.items, known_names(release.challenge))
    return feedback
