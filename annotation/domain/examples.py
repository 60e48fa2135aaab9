"""Taking practice, gold and trap clips out of use, and back. Real clips follow their responses by themselves."""

from django.db.models import QuerySet

from annotation.models import Clip, Kind


def retire_examples(among: QuerySet[Clip]) -> list[int]:
    examples = among.filter(lead=None, state=Clip.State.ACTIVE).exclude(kind=Kind.REAL)
    keys = list(examples.values_list("pk", flat=True))
    Clip.objects.filter(pk__in=keys).update(state=Clip.State.RETIRED)
    return keys


def restore_examples(keys: list[int]) -> None:
    Clip.objects.filter(pk__in=keys, state=Clip.State.RETIRED).update(state=Clip.State.ACTIVE)
