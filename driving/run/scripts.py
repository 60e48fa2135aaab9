"""A script says how one layout of test set is played, in parts, and where each part's replies go in the package."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

from challenge.common import registry
from challenge.common.problems import InputError
from challenge.common.text import digest_of
from challenge.protocol import Protocol
from challenge.readers.drive_record import Take
from challenge.readers.intake import ItemData, ItemId
from driving.adapters.command import Command
from driving.interfaces.stream import StreamSystem
from driving.interfaces.system import System
from driving.interfaces.turns import TurnSystem
from driving.run.notes import Notes
from driving.run.plan import DriveOptions, Inputs


@dataclass(frozen=True)
class Performance:
    take: Take
    files: dict[str, bytes]  # by their path in the package
    lines: dict[str, list[dict[str, Any]]] = field(default_factory=dict)  # for JSON Lines files that parts share


@dataclass
class Part(ABC):
    """What one session plays. It is tried, paid for and written as a whole, and then it is a take."""

    items: list[ItemId]  # the first decides whether the part is in a sample
    role: str
    seconds: float  # of the user's audio

    @cached_property
    def name(self) -> str:
        return digest_of([self.items[0], self.role])[:20]

    @abstractmethod
    async def perform(self, system: Any, notes: Notes) -> Performance:
        """Raises a ServiceError. `notes` hold what earlier tries have paid for."""

    def take(self, **facts: Any) -> Take:
        return Take(items=list(self.items), role=self.role, **facts)


class Script(ABC):
    duplex: ClassVar[bool]  # whether it needs a stream, and not turns
    simulated_user: dict[str, Any] | None = None  # its settings, without keys

    def __init__(self, inputs: Inputs, options: DriveOptions) -> None:
        self.inputs, self.protocol, self.options = inputs, inputs.protocol, options

    @classmethod
    def needs_prompts(cls, protocol: Protocol, task: str) -> bool:
        return False

    def select(self, items: Sequence[ItemData], tasks: Sequence[str]) -> list[ItemData]:
        return [item for item in items if item.task in tasks]

    @abstractmethod
    def parts(self, items: Sequence[ItemData]) -> Iterable[Part]:
        """Raises an InputError if an item cannot be played."""

    async def close(self) -> None:  # noqa: B027
        """Closes what the parts share."""


def script_for(protocol: Protocol) -> type[Script]:
    if protocol.reader not in registry.drive_scripts:
        raise InputError("A live system cannot be driven through %(name)s.", name=protocol.name)
    script: type[Script] = registry.drive_scripts[protocol.reader]
    return script


def kinds_for(protocol: Protocol, tasks: Sequence[str] = ()) -> list[str]:
    """The kinds of system that suit these tasks, by default all of the protocol's."""
    kinds = registry.system_kinds
    return [name for name in kinds.names() if _suits(protocol, kinds[name], tasks)]


def require_suited(protocol: Protocol, system: System, tasks: Sequence[str] = ()) -> None:
    if _suits(protocol, type(system), tasks):
        return
    about: dict[str, Any] = {
        "name": protocol.name,
        "kind": system.settings.kind,
        "kinds": ", ".join(kinds_for(protocol, tasks)),
    }
    if script_for(protocol).duplex:
        raise InputError(
            "%(name)s needs a system that listens while it speaks, and the kind “%(kind)s” does not. "
            "These kinds suit it: %(kinds)s.",
            **about,
        )
    raise InputError(
        "%(name)s needs a system that takes turns and reads what the benchmark gives in writing, "
        "and the kind “%(kind)s” does not. These kinds suit it: %(kinds)s.",
        **about,
    )


def _suits(protocol: Protocol, kind: type[System], tasks: Sequence[str]) -> bool:
    if protocol.reader not in registry.drive_scripts:
        return False
    script = script_for(protocol)
    if issubclass(kind, Command):
        return True
    if script.duplex:
        return issubclass(kind, StreamSystem)
    prompts = any(script.needs_prompts(protocol, task) for task in tasks or [task.key for task in protocol.tasks])
    return issubclass(kind, TurnSystem) and (kind.takes_prompts or not prompts)


def no_audio_error(item: ItemData) -> InputError:
    return InputError(
        "The user's audio for this item is not in the test set, so it cannot be played.", file="/".join(item.id)
    )
