"""How a system is reached and set up. All but the keys go into the drive's record."""

import re
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from challenge.common.problems import InputError, Message, Problem
from challenge.protocol.validation_messages import describe_validation
from challenge.readers.drive_record import HARMLESS_LATENESS
from challenge.services.http import without_key

_KEY_IN_ADDRESS = re.compile(r"(?<=://)[^/@?#\s]+(?=@)|(?<=[?&])[\w-]*(?:key|token|secret|signature)=[^&#\s]+", re.I)


class KindOptions(BaseModel):
    """Base of the options that only one kind of system has. None of them may hold a key."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class SystemSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, hide_input_in_errors=True)

    kind: str  # a name in SYSTEM_KINDS
    url: str = ""
    model: str = ""
    key: str = Field("", repr=False, exclude=True)
    # For a cascade whose steps have keys of their own: "transcriber" and "speech".
    step_keys: dict[str, str] = Field({}, repr=False, exclude=True)
    shown_as: str = Field("", exclude=True)  # what failures call it, for readers who may not know its address
    voice: str = ""
    instructions: str = ""
    dialect: str = ""  # one of the kind's `dialects`; by default found from the server, or else its first
    turn_detection: dict[str, Any] = {}  # in the server's own words; by default the server's own
    timeout: float = Field(120, gt=0)  # seconds to wait for a server to be ready, or for a reply
    max_lateness: float = Field(HARMLESS_LATENESS, gt=0)  # seconds by which the driver may send audio late
    options: dict[str, Any] = {}  # checked by the kind's `Options`

    def without_keys(self, text: str) -> str:
        for key in (self.key, *self.step_keys.values()):
            text = without_key(text, key)
        return _KEY_IN_ADDRESS.sub("[key]", text)

    def hide_keys(self, value: Any) -> Any:
        """A copy of JSON data, such as what a server has echoed, with no key in any of its texts."""
        if isinstance(value, dict):
            return {name: self.hide_keys(each) for name, each in value.items()}
        if isinstance(value, list | tuple):
            return [self.hide_keys(each) for each in value]
        return self.without_keys(value) if isinstance(value, str) else value


def read_settings(**values: Any) -> SystemSettings:
    """Raises an InputError that names each wrong setting."""
    try:
        return SystemSettings(**values)
    except ValidationError as error:
        raise as_input_error(error) from None


def as_input_error(error: ValidationError) -> InputError:
    messages = (Message("%(key)s: %(cause)s.", key=key, cause=cause) for key, cause in describe_validation(error))
    return InputError.of(Problem("error", message) for message in messages)
