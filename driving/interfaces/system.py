"""The base of every adapter.

An adapter says what a failure means by the errors of `challenge.services.http`:

- `Unavailable`, `Unreachable`: try this item again. A lost connection and a late driver are such failures.
- `Throttled`: all sessions back off, and then this item is tried again.
- `Rejected`: this item will never succeed, though others may.
- `Misconfigured`, `WrongKey`, `NoCredit`: stop the drive.
"""

import re
from collections import Counter
from typing import Any, ClassVar

from pydantic import ValidationError

from challenge.common import registry
from challenge.common.problems import InputError
from driving.interfaces.settings import KindOptions, SystemSettings, as_input_error

# Amounts that add up: "input_tokens", "output_tokens", "seconds" of a billed session, "characters" that were voiced.
Usage = dict[str, float]


def add_usage(*usages: Usage) -> Usage:
    total: Counter[str] = Counter()
    for usage in usages:
        total.update(usage)
    return dict(total)


class System:
    """Making one checks its settings and opens nothing. It serves many sessions at once, on one event loop."""

    Options: ClassVar[type[KindOptions]] = KindOptions
    dialects: ClassVar[tuple[str, ...]] = ()
    usual_concurrency: ClassVar[int] = 4  # sessions at once, unless the user says otherwise

    def __init__(self, settings: SystemSettings) -> None:
        self.settings = settings
        self.dialect = settings.dialect or next(iter(self.dialects), "")
        if settings.dialect and settings.dialect not in self.dialects:
            raise InputError(
                "A system of the kind “%(kind)s” has no dialect “%(dialect)s”. It has: %(dialects)s.",
                kind=settings.kind,
                dialect=settings.dialect,
                dialects=", ".join(self.dialects) or "-",
            )
        if not all(re.fullmatch(r"[\x21-\x7e]*", key) for key in (settings.key, *settings.step_keys.values())):
            raise InputError("The system's key holds a space or a character that no key has. Paste it again.")
        try:
            self.options: Any = self.Options.model_validate(settings.options)
        except ValidationError as error:
            raise as_input_error(error) from None

    async def close(self) -> None:
        """Closes what the sessions share. The system may be used again afterwards, on another event loop."""


def make_system(settings: SystemSettings) -> System:
    """Raises an InputError if the settings do not suit the kind."""
    if settings.kind not in registry.system_kinds:
        kinds = ", ".join(registry.system_kinds.names())
        raise InputError(
            "There is no kind of system “%(kind)s”. Choose one of: %(kinds)s.", kind=settings.kind, kinds=kinds
        )
    system: System = registry.system_kinds[settings.kind](settings)
    return system
