"""What scripts are drafted from, and how many are wanted."""

from collections import Counter
from typing import NamedTuple

from django.db import transaction

from authoring.drafting.outlines import Material, default_material, drafted_tasks
from authoring.models import Line, Plan, Script, Split
from challenge.common.problems import InputError
from challenge.models import Challenge
from challenge.protocol import Protocol
from challenge.readers.turns import scored_turn
from challenge.storage.consistency import lock


class Group(NamedTuple):
    """Scripts that are counted together."""

    language: str
    task: str
    split: str

    @property
    def key(self) -> str:
        return "/".join(self)


def plan_of(challenge: Challenge) -> Plan:
    return Plan.objects.filter(challenge=challenge).first() or Plan(challenge=challenge)


def groups_of(protocol: Protocol) -> list[Group]:
    return [
        Group(language, task.key, split)
        for task in drafted_tasks(protocol)
        for language in protocol.languages
        for split in Split.values
    ]


def count_scripts(challenge: Challenge) -> Counter[Group]:
    """Those that are not rejected."""
    kept = challenge.scripts.exclude(status=Script.Status.REJECTED)
    return Counter(map(Group._make, kept.values_list(*Group._fields)))


def material_of(challenge: Challenge, language: str) -> Material:
    ours, theirs = default_material(challenge.protocol, language), plan_of(challenge).material.get(language)
    if theirs is None:
        return ours
    # An amendment of the protocol may have added a task since.
    return Material(**theirs | {name: getattr(ours, name) | theirs[name] for name in ("prompts", "questions")})


def save_material(challenge: Challenge, language: str, material: Material | None) -> None:
    """None restores ours."""
    if material is not None:
        _check(material)
    with transaction.atomic():
        lock(challenge)
        plan = plan_of(challenge)
        plan.material[language] = material.model_dump() if material else None
        plan.save()


def is_neutral(emotion: str) -> bool:
    return scored_turn([emotion], "last-emotional") is None


def _check(material: Material) -> None:
    if not material.topics:
        raise InputError("Give at least one topic.")
    if len(material.emotions) < 2 or any(map(is_neutral, material.emotions)):
        raise InputError("Give at least two emotions. Leave out neutral, which is kept for the closing question.")
    if max(map(len, material.emotions)) > Line.EMOTION_CHARACTERS:
        raise InputError("An emotion may have at most %(limit)s characters.", limit=Line.EMOTION_CHARACTERS)
