"""One answer of a table of side-by-side tests, and what a user may say about such a table."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

from annotation.domain.tables.scales import Scale
from annotation.maths.methods import CMOS_REACH
from challenge.common.tables.headers import Vocabulary, normalise

REFERENCE, ANCHOR = "reference", "anchor"
SIDE_VALUES = {"a": -1, "tie": 0, "b": 1}

REFERENCES = Vocabulary({REFERENCE: ["ref", "hidden reference", "hidden ref", "href", "参考", "隐藏参考", "参考音频"]})
ANCHORS = re.compile(r"(?:low|mid|midrange|hidden)?anchor.*|(?:lp|lowpass)\d+(?:k|k?hz)?|.*锚点.*")


@dataclass(frozen=True, slots=True)
class AnswerRow:
    method: str
    rater: str
    unit: Hashable  # the item
    first: str  # in MUSHRA, the system of the clip
    second: str  # empty in MUSHRA
    value: float  # the second against the first, or the MUSHRA score
    language: str
    dimension: str
    study: str = ""
    is_judge: bool = False
    control: str = ""  # REFERENCE or ANCHOR, for those clips of MUSHRA
    reach: float = CMOS_REACH  # the highest possible CMOS


@dataclass(frozen=True)
class PairChoices:
    """What `Choices` does not cover."""

    system_a: str = ""  # the headings
    system_b: str = ""
    answers: Mapping[str, str] = field(default_factory=dict)  # "a", "b" or "tie", by a value of the table
    winner_names: bool = False  # `A` names a system, not a side
    positive: str = ""  # the side that a high number favours, if the user said so
    scale: Scale | None = None
    reference: str = ""
    anchors: tuple[str, ...] = ()

    def control_of(self, system: str) -> str:
        if system == self.reference or (not self.reference and REFERENCES.find(system)):
            return REFERENCE
        return ANCHOR if system in self.anchors or ANCHORS.fullmatch(normalise(system)) else ""
