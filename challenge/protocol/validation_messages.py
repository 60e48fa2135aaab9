"""Puts pydantic's findings into words that a user can act on, in their language and with no regular expression."""

import re
from collections.abc import Iterator

from pydantic import AfterValidator, ValidationError
from pydantic_core import ErrorDetails

from challenge.common.problems import Message

Mistake = tuple[str, Message]  # a key, and what is wrong with it

_WHOLE_NUMBER = Message("Input should be a whole number")
_NUMBER = Message("Input should be a valid number")
_LIST = Message("Input should be a valid list")
_TABLE = Message("Input should be a table of keys and values")
_TRUTH = Message("Input should be true or false")
_DETAILS = {  # by pydantic's type of error; the places are filled from its context
    **dict.fromkeys(["int_type", "int_parsing", "int_from_float"], _WHOLE_NUMBER),
    **dict.fromkeys(["float_type", "float_parsing", "finite_number"], _NUMBER),
    **dict.fromkeys(["list_type", "tuple_type"], _LIST),
    **dict.fromkeys(["dict_type", "model_type"], _TABLE),
    **dict.fromkeys(["bool_type", "bool_parsing"], _TRUTH),
    "string_type": Message("Input should be a valid string"),
    "string_pattern_mismatch": Message("It is not written in the form that this key takes"),
    "string_too_long": Message("String should have at most %(max_length)s characters"),
    "literal_error": Message("Input should be %(expected)s"),
    "greater_than": Message("Input should be greater than %(gt)s"),
    "greater_than_equal": Message("Input should be greater than or equal to %(ge)s"),
    "less_than": Message("Input should be less than %(lt)s"),
    "less_than_equal": Message("Input should be less than or equal to %(le)s"),
}


class _SpellingError(ValueError):
    def __init__(self, message: Message) -> None:
        super().__init__(str(message))
        self.message = message


def spelled(pattern: str, advice: Message) -> AfterValidator:
    """For `Annotated`: the whole text must match the pattern, and `advice` says so in words."""

    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise _SpellingError(Message("“%(text)s” is not allowed: %(advice)s", text=text[:80], advice=advice))
        return text

    return AfterValidator(check)


def describe_validation(error: ValidationError, prefix: str = "") -> Iterator[Mistake]:
    for detail in error.errors():
        path = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in detail["loc"])
        yield (prefix + path).lstrip("."), describe_cause(detail)


def describe_cause(detail: ErrorDetails) -> Message:
    context = detail.get("ctx", {})
    if detail["type"] == "missing":
        return Message("this key is required")
    if detail["type"] == "extra_forbidden":
        return Message("no such key exists; check its spelling")
    if isinstance(context.get("error"), _SpellingError):
        message: Message = context["error"].message
        return message
    said: Message | str = detail["msg"].removeprefix("Value error, ")
    if known := _DETAILS.get(detail["type"]):
        values = {name: _plain(value) for name, value in context.items() if f"%({name})s" in known.template}
        said = Message(known.template, **values)
    return Message("this value is not allowed (%(detail)s)", detail=said)


def _plain(value: object) -> str:
    return str(value).removesuffix(".0")
