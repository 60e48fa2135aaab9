"""An assessment in words."""

from dataclasses import dataclass

from challenge.common.problems import Message
from challenge.protocol import Level, Protocol, Text
from scoring.aggregators.duplex.assessment import Assessment
from scoring.aggregators.duplex.options import label_dimension


@dataclass(frozen=True)
class Badge:
    text: Message | Text | str
    tone: str


def outcome_badge(assessment: Assessment) -> Badge:
    if assessment.outcome.left_out:
        return Badge(Message("Not counted"), "warn")
    if assessment.outcome.success is None:
        return Badge(Message("No outcome"), "")
    return Badge(Message("Success"), "good") if assessment.outcome.success else Badge(Message("Failure"), "bad")


def label_levels(protocol: Protocol) -> dict[str, Level]:
    key = label_dimension(protocol)
    return {str(level.value): level for level in protocol.dimension(key).levels} if key else {}


def label_title(label: str | None, levels: dict[str, Level]) -> Text | str:
    return (levels[label].title or label) if label in levels else label or ""


def behaviour_title(assessment: Assessment, levels: dict[str, Level]) -> Message | Text | str:
    """What the system did, in two or three words."""
    if assessment.basis == "fault":
        return Message("No usable output")
    if assessment.basis == "timing":
        titles = {True: Message("Waited"), False: Message("Started too early"), None: Message("Stayed silent")}
        return titles[assessment.outcome.success]
    return label_title(assessment.label, levels)
