"""Correcting an item's text, label or timing, and undoing that."""

from collections.abc import Iterable, Mapping
from copy import copy
from typing import Any

from challenge.common.problems import InputError, Message
from challenge.models import Erratum, Item, Job, Submission, User
from challenge.readers.corrections import corrected, fields_of
from challenge.readers.intake import reader_for
from scoring.domain.errata.records import changing, make_known, mark_undone
from scoring.domain.errata.shelves import Outdated, find_outdated, shelve, swap_back

CORRECTED = ("content", "tags", "left_out")


def correct_item(item: Item, values: Mapping[str, Any], *, reason: str, by: User | None = None) -> Erratum:
    """`values` has new values by the names of `fields_of`. The evidence that saw an old one is set aside."""
    challenge = item.challenge
    with changing(challenge, reason) as reason:
        item = challenge.items.get(pk=item.pk)
        data = corrected(reader_for(challenge.protocol), item.to_data(), values)
        old, new = fields_of(item.to_data()), fields_of(data)
        changes = [
            {"field": name, "old": field.value, "new": new[name].value}
            for name, field in old.items()
            if field.value != new[name].value
        ]
        if not changes:
            raise InputError("Nothing differs from the item as it is.")
        before = {name: getattr(item, name) for name in CORRECTED}
        after = {"content": data.content, "tags": data.tags, "left_out": data.left_out and data.left_out.to_json()}
        outdated = _rewrite(item, after, (change["field"] for change in changes))
        erratum = item.errata.create(
            kind=Erratum.Kind.CORRECTION, changes=changes, before=before, reason=reason, author=by
        )
        erratum.retired_examples = shelve(erratum, outdated)
        erratum.save(update_fields=["retired_examples"])
        subject = Message("This item was corrected. Its replies are scored against the correction.")
        make_known([item], "item.corrected", subject, reason, by)
    return erratum


def undo_correction(erratum: Erratum, *, reason: str, by: User | None = None) -> None:
    challenge = erratum.item.challenge
    with changing(challenge, reason) as reason:
        item = challenge.items.get(pk=erratum.item_id)
        in_force = list(item.errata.filter(kind=Erratum.Kind.CORRECTION, undone_at=None))
        if erratum not in in_force:
            raise InputError("This change has been undone already.")
        if erratum != in_force[-1]:
            raise InputError("The item was corrected again since. Undo that first.")
        erratum = in_force[-1]
        outdated = _rewrite(item, erratum.before, (change["field"] for change in erratum.changes))
        mark_undone(erratum, reason, by)
        swap_back(erratum, outdated)
        make_known([item], "item.correction_undone", Message("The correction of this item was undone."), reason, by)


def _rewrite(item: Item, values: Mapping[str, Any], changed: Iterable[Any]) -> Outdated:
    new = copy(item)
    for name in CORRECTED:
        setattr(new, name, values[name])
    _check(item, new)
    fields = fields_of(item.to_data())
    is_measured = any(fields[name].is_measured for name in changed)
    outdated = find_outdated(item.challenge.protocol, item, new, is_measured=is_measured)
    new.digest = new.to_data().digest
    new.save(update_fields=[*CORRECTED, "digest"])
    return outdated


def _check(old: Item, new: Item) -> None:
    challenge = old.challenge
    if old.withdrawn:
        raise InputError("This item is withdrawn. Undo that first.")
    # Work under way has read the item as it was, and would store its result afterwards.
    if challenge.jobs.filter(state=Job.State.RUNNING, queue__in=("speech", "judge")).exists():
        raise InputError("Replies are being measured or judged. Pause the run, or wait until it ends.")
    is_moved = len({(each.content.get("scored_turn"), each.left_out is None) for each in (old, new)}) > 1
    packages = Submission.objects.filter(team__challenge=challenge).exclude(state=Submission.State.REJECTED)
    if is_moved and packages.exists():
        raise InputError(
            "That label changes which turn is scored, and only the replies to the present one were kept. "
            "Withdraw the item instead."
        )
