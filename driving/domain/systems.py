"""Adding, changing and removing live systems. A site administrator may, but for commands, which are the operator's."""

from collections.abc import Mapping
from typing import Any

import httpx
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q, QuerySet

from challenge.common import registry
from challenge.common.encrypted_keys import keep_key
from challenge.common.names import clean_name
from challenge.common.problems import InputError
from challenge.common.storable import is_short_object
from challenge.models import Challenge
from challenge.storage.consistency import lock
from challenge.storage.encryption import decrypt
from driving.domain.kinds import KINDS
from driving.interfaces.settings import SystemSettings, read_settings
from driving.interfaces.system import System, make_system
from driving.models import Drive, LiveSystem
from driving.models.systems import COMMAND
from driving.run.scripts import kinds_for

RANGES = {"concurrency": (1, 128), "timeout": (1, 3600), "max_lateness": (0.01, 5)}
MOST_JSON_CHARACTERS = 4000
_PLAIN_SETTINGS = ("kind", "url", "model", "voice", "instructions", "dialect", "turn_detection", "options")


def offered_kinds(challenge: Challenge) -> list[str]:
    """The kinds that a page may add for this challenge."""
    suited = kinds_for(challenge.protocol)
    return [kind for kind in KINDS if kind in suited and kind != COMMAND]


def systems_for(challenge: Challenge) -> list[LiveSystem]:
    return list(LiveSystem.objects.filter(kind__in=kinds_for(challenge.protocol)).select_related("test"))


def user_players() -> QuerySet[LiveSystem]:
    """The systems whose chat and speech models can play the user of an interactive dialogue."""
    return LiveSystem.objects.filter(kind="cascade")


def new_system(kind: str) -> LiveSystem:
    """An unsaved system with the defaults of its kind."""
    if kind not in registry.system_kinds:
        return LiveSystem(kind=kind)
    return LiveSystem(kind=kind, concurrency=registry.system_kinds[kind].usual_concurrency)


def settings_of(system: LiveSystem, *, with_keys: bool = True) -> SystemSettings:
    """With keys, it raises UnreadableSecret after a restore on another machine."""
    keys = {name: decrypt(getattr(system, name)) if with_keys else "" for name in LiveSystem.KEYS}
    steps = {step: key for step in ("transcriber", "speech") if (key := keys[f"{step}_key"])}
    values = {name: getattr(system, name) for name in (*_PLAIN_SETTINGS, "timeout", "max_lateness")}
    return read_settings(**values, key=keys["key"], step_keys=steps)


def adapter_of(system: LiveSystem, *, with_keys: bool = True) -> System:
    return make_system(settings_of(system, with_keys=with_keys))


def save_system(system: LiveSystem, keys: Mapping[str, str]) -> None:
    """Checks and stores a new or changed system. `keys` has those that were typed or, as empty text, removed."""
    with transaction.atomic():
        before = lock(system) if system.pk else None
        _refuse_command(system, before)
        _check(system)
        for name in LiveSystem.KEYS:
            if name in keys:
                setattr(system, name, keys[name])
            elif before:
                same_host = _host(system, name) == _host(before, name)
                setattr(system, name, keep_key(getattr(before, name), same_host=same_host))
        adapter_of(system)
        system.save()


def save_command(name: str, options: dict[str, Any]) -> LiveSystem:
    """Only the command line calls it."""
    with transaction.atomic():
        system = LiveSystem.objects.filter(name=clean_name(name), kind=COMMAND).first() or LiveSystem(name=name)
        system.kind, system.options = COMMAND, options
        _check(system)
        system.save()
    return system


def remove_system(system: LiveSystem, *, by_operator: bool = False) -> None:
    if not by_operator:
        _refuse_command(system)
    with transaction.atomic():
        lock(system)
        if Drive.objects.filter(Q(system=system) | Q(simulated_user=system), state__in=Drive.OPEN).exists():
            raise InputError("This system has a drive that is not finished. Cancel that first.")
        default_storage.delete(reply_audio_name(system))
        system.delete()


def reply_audio_name(system: LiveSystem) -> str:
    return f"cache/systems/{system.pk}.wav"


def _refuse_command(*systems: LiveSystem | None) -> None:
    if any(system and system.is_command for system in systems):
        raise InputError("Only the operator can set a command, with `humdial system` on the server.")


def _check(system: LiveSystem) -> None:
    system.name = clean_name(system.name)
    if LiveSystem.objects.filter(name=system.name).exclude(pk=system.pk).exists():
        raise InputError("There is already a system named “%(name)s”.", name=system.name)
    if system.kind not in KINDS:
        raise InputError("“%(name)s” is not one of: %(known)s", name=system.kind, known=", ".join(KINDS))
    for field, (least, most) in RANGES.items():
        if not least <= getattr(system, field) <= most:
            raise InputError("%(field)s must be from %(least)s to %(most)s.", field=field, least=least, most=most)
    for field in ("turn_detection", "options"):
        if not is_short_object(getattr(system, field), MOST_JSON_CHARACTERS):
            raise InputError("%(field)s must be a short JSON object.", field=field)
    _refuse_keys_in_addresses(system)
    adapter_of(system, with_keys=False)


def _refuse_keys_in_addresses(system: LiveSystem) -> None:
    """Addresses are stored as they are, and shown again."""
    addresses = [_address(system, name) for name in LiveSystem.KEYS]
    if any(SystemSettings(kind=system.kind).without_keys(each) != each for each in addresses):
        raise InputError("Leave passwords and keys out of the system's address, and give a key.")


def _address(system: LiveSystem, key: str) -> str:
    """Where that key is sent. A cascade's steps may have addresses of their own among its options."""
    return str(system.options.get(key.replace("key", "url")) or system.url)


def _host(system: LiveSystem, key: str) -> str:
    return httpx.URL(_address(system, key).strip()).host
