"""Withdrawing items. Their responses stop being current, which is all that scores, studies and runs look at."""

from collections.abc import Sequence

from annotation.domain.examples import restore_examples, retire_examples
from annotation.models import Clip
from challenge.common.problems import InputError, Message
from challenge.domain.errata import errata_of
from challenge.domain.item_names import with_parts
from challenge.models import Challenge, Erratum, Item, Response, User
from challenge.models.log import name_item
from scoring.domain.errata.records import changing, make_known, mark_undone


def withdraw_items(challenge: Challenge, items: Sequence[Item], *, reason: str, by: User | None = None) -> list[Item]:
    """Gives those that it withdrew. One that is left out already stays as it is."""
    with changing(challenge, reason) as reason:
        named = [item.pk for item in with_parts(challenge, items)]
        fresh = list(challenge.items.filter(pk__in=named, left_out__isnull=True))
        if not fresh:
            raise InputError("Left out already: %(items)s.", items=", ".join(map(name_item, items)))
        if not challenge.items.filter(left_out__isnull=True).exclude(pk__in=named).exists():
            raise InputError("That would leave no item to score.")
        for item in fresh:
            examples = retire_examples(Clip.objects.filter(item=item))
            item.errata.create(kind=Erratum.Kind.WITHDRAWAL, reason=reason, author=by, retired_examples=examples)
            item.withdrawn, item.left_out = True, Message("The organizers withdrew it.").to_json()
            item.save(update_fields=["withdrawn", "left_out"])
        Response.objects.filter(item__in=fresh, current=True).update(current=False)
        make_known(fresh, "items.withdrawn", Message("These items are withdrawn, and count for no team."), reason, by)
    return fresh


def restore_items(challenge: Challenge, items: Sequence[Item], *, reason: str, by: User | None = None) -> list[Item]:
    """Undoes their withdrawal. Each team's reply is the one in the package that counts now."""
    with changing(challenge, reason) as reason:
        in_force = errata_of(challenge).filter(kind=Erratum.Kind.WITHDRAWAL, undone_at=None)
        errata = list(in_force.filter(item__in=with_parts(challenge, items)))
        if not errata:
            raise InputError("Not withdrawn: %(items)s.", items=", ".join(map(name_item, items)))
        restored = [erratum.item for erratum in errata]
        others = list(challenge.items.filter(withdrawn=True).exclude(pk__in=[item.pk for item in restored]))
        if parts := set(restored) & set(with_parts(challenge, others)):
            names = ", ".join(sorted(map(name_item, parts)))
            raise InputError("These belong to a dialogue that is withdrawn, so name that: %(items)s.", items=names)
        for erratum in errata:
            mark_undone(erratum, reason, by)
            restore_examples(erratum.retired_examples)
            erratum.item.withdrawn, erratum.item.left_out = False, None
            erratum.item.save(update_fields=["withdrawn", "left_out"])
        counted = challenge.teams.exclude(submission=None).values("submission")
        Response.objects.filter(item__in=restored, submissions__in=counted).update(current=True)
        make_known(restored, "items.restored", Message("These items count again."), reason, by)
    return restored
