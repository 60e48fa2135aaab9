"""What a protocol says about its full-duplex tasks, and about Equation 2."""

from typing import Annotated, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, model_validator

from challenge.common.problems import Message
from challenge.protocol import Protocol, Settings
from challenge.protocol.options import WAITED
from challenge.protocol.validation_messages import spelled
from scoring.maths.duplex.languages import Scenario
from scoring.maths.equation2 import Rules

Weight = Annotated[float, Field(ge=0, le=1)]
Cell = Annotated[
    str,
    spelled(
        r"T[1-5]-I[1-7]-R[1-6]",
        Message("write a cell such as T1-I2-R3, with T from 1 to 5, I from 1 to 7 and R from 1 to 6"),
    ),
]


class Anchors(NamedTuple):
    """The delays, in seconds, that score 100 and the baseline's points. None takes one from the teams."""

    fastest: float | None
    baseline: float | None


# In 2026, HelloWorld was fastest. Both delays are in the published table.
ANCHOR_PRESETS = {"2026": Anchors(0.624, 2.531)}


class Equation2Options(Settings):
    """The protocol's `[scoring]` table."""

    interruption_weight: Weight = 0.4
    rejection_weight: Weight = 0.4
    delay_weight: Weight = 0.2
    baseline_points: float = Field(60, ge=0, lt=100)
    anchors: Annotated[Literal["2026"], BeforeValidator(str)] | None = None  # a preset; the year may be a number
    pinned_fastest: float | None = Field(None, gt=0)
    pinned_baseline: float | None = Field(None, gt=0)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if abs(self.interruption_weight + self.rejection_weight + self.delay_weight - 1) > 1e-6:
            raise ValueError("the three weights must add up to 1")
        if self.pinned_fastest and self.pinned_baseline and self.pinned_fastest >= self.pinned_baseline:
            raise ValueError("pinned_fastest must be less than pinned_baseline")
        if self.anchors and (self.pinned_fastest or self.pinned_baseline):
            raise ValueError("give either anchors, or pinned_fastest and pinned_baseline")
        return self

    def rules(self) -> Rules:
        settings = self.model_dump(exclude={"anchors"})
        if self.anchors:
            settings["pinned_fastest"], settings["pinned_baseline"] = ANCHOR_PRESETS[self.anchors]
        return Rules(**settings)


class SuccessMeasure(Settings):
    key: str
    equals: float


class TaskRules(Settings):
    """The task options that results depend on. Others belong to the reader or the scorers."""

    success: str | None = None  # the wanted label, or "waited"
    success_measure: SuccessMeasure | None = None  # or else a scorer's value
    component: Literal["interruption", "rejection"] | None = None
    group: str | None = None
    latencies: bool = False
    cell: Cell | None = None

    @property
    def wanted_label(self) -> str | None:
        return None if self.success == WAITED else self.success

    @property
    def has_latencies(self) -> bool:
        """Whether latencies are shown. In Equation 2 only some scenarios have them; outside it, all do."""
        return self.latencies or self.component is None

    @property
    def is_interruption(self) -> bool:
        """Whether the system should stop (R2) at the event."""
        return self.latencies or (self.cell or "").endswith("R2")

    def scenario(self, key: str) -> Scenario | None:
        if self.component is None:
            return None
        return Scenario(key, self.component, self.group or key, self.success == WAITED, self.latencies)


def task_rules(protocol: Protocol) -> dict[str, TaskRules]:
    tasks = enumerate(protocol.tasks, 1)
    return {task.key: TaskRules.of(task.options, f"tasks[{number}].options") for number, task in tasks}


def label_dimension(protocol: Protocol) -> str:
    """The key of the dimension that holds the behaviour labels, or "" where the protocol has none."""
    return next((each.key for each in protocol.dimensions if each.is_labels and each.scored_by == "judge"), "")
