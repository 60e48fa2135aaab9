"""What a scorer is: a function from one response to an item, and its audio, to JSON values.

A protocol's task names its scorers, and `humdial/plugins.py` says where each `Scorer` lives.
A value under the key of a dimension is the response's score on that dimension.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import TYPE_CHECKING, Any, Literal

from challenge.protocol import Settings
from challenge.readers.content import ItemContent, ResponseContent

if TYPE_CHECKING:
    from judging.scorers.signals import Signals

Values = dict[str, Any]


@dataclass(frozen=True)
class Case:
    """One response to one item, as plain values."""

    language: str
    task: str
    key: str
    item: ItemContent
    response: ResponseContent
    options: Mapping[str, Any] = field(default_factory=dict)  # the task's, as written
    faults: Sequence[str] = ()


@dataclass(frozen=True)
class Table:
    """What `humdial measure` prints of one scorer: a row for each case, and one for each language and task."""

    items: list[Values]
    groups: dict[tuple[str, str], Values]


def tabulate_means(measured: Sequence[tuple[Case, Values]]) -> Table:
    """Show every value as it is, and average those that are numbers."""
    numbers: dict[tuple[str, str], dict[str, list[float]]] = {}
    for case, values in measured:
        group = numbers.setdefault((case.language, case.task), {})
        for key, value in values.items():
            if value is None:
                group.setdefault(key, [])
            elif isinstance(value, int | float):
                group.setdefault(key, []).append(value)
    groups = {
        name: {key: round(fmean(found), 4) if found else None for key, found in group.items()}
        for name, group in numbers.items()
    }
    return Table([values for _, values in measured], groups)


@dataclass(frozen=True)
class Scorer:
    # Also called for a response with faults, whose audio may be absent: ask `signals.has(role)`.
    score: Callable[[Case, "Signals"], Values]
    # Raise this when the function's results change, and earlier measurements are made again.
    version: int = 1
    # "required": waits for the transcription stage. "optional": runs at once on supplied words or none,
    # and again if the response is transcribed.
    words: Literal["unused", "optional", "required"] = "unused"
    # The roles whose words it is sure to ask for. A run transcribes those of several responses together.
    transcribed: Callable[[Case], Sequence[str]] = lambda case: ()
    tabulate: Callable[[Sequence[tuple[Case, Values]]], Table] = tabulate_means
    TaskOptions: type[Settings] = Settings  # the options that it reads, with `TaskOptions.of(case.options)`
