"""Checking JSON against the shape that a reader expects, with each mistake named by file, line and key."""

from collections.abc import Iterator
from functools import cache
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from challenge.common import limits
from challenge.common.packages import Member
from challenge.common.problems import Report
from challenge.common.text import with_plain_keys
from challenge.protocol.validation_messages import describe_validation
from challenge.readers.intake import Intake

T = TypeVar("T")


def _in_order(times: tuple[float, float]) -> tuple[float, float]:
    if times[1] < times[0]:
        raise ValueError("the end lies before the start")
    return times


def _without_point(value: Any) -> Any:
    """Spreadsheets and pandas write the id 7 as 7.0."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


Id = Annotated[str, Field(min_length=1), BeforeValidator(_without_point)]
Seconds = Annotated[float, Field(ge=-1, le=24 * 3600)]  # recognisers sometimes place a first word just before 0
Window = Annotated[tuple[Seconds, Seconds], AfterValidator(_in_order)]
Speech = Annotated[str, Field(max_length=limits.REPLY_CHARACTERS)]


class AnyCase(BaseModel):
    """Takes its keys in any letter case. An optional one would otherwise be lost unseen."""

    _plain_keys = model_validator(mode="before")(with_plain_keys)


class Shape(AnyCase):
    """Base of the records in other people's files: unknown keys are ignored, and an id may be a number."""

    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True, frozen=True)


def check_shape(shape: type[T], value: Any, report: Report, file: str, line: int | None = None) -> T | None:
    try:
        checked: T = _adapter(shape).validate_python(value)  # type: ignore[arg-type]
    except ValidationError as error:
        for key, cause in describe_validation(error):
            report.error("%(key)s: %(cause)s.", file=file, line=line, key=key or "JSON", cause=cause)
        return None
    return checked


def read_shaped(intake: Intake, member: Member, shape: type[T]) -> T | None:
    """One JSON file, or None once its mistakes are in the report."""
    with intake.report.catching():
        return check_shape(shape, intake.package.read_json(member), intake.report, str(member))
    return None


def read_records(intake: Intake, member: Member, shape: type[T]) -> Iterator[tuple[int, T]]:
    for line, value in intake.records(member):
        record = check_shape(shape, value, intake.report, str(member), line)
        if record is not None:
            yield line, record


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)
