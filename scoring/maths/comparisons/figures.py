"""What a side-by-side test finds, as plain values."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class SystemFigures:
    """The interval is that of the strength or, in MUSHRA, of the mean."""

    system: str
    answers: int
    strength: float | None = None
    mean: float | None = None
    low: float | None = None
    high: float | None = None
    rank: int | None = None
    rank_range: tuple[int, int] | None = None

    @property
    def value(self) -> float | None:
        return self.strength if self.mean is None else self.mean


@dataclass(frozen=True)
class PairFigures:
    """`first` against `second`, whichever was heard first. The interval and the test are those of `value`."""

    first: str
    second: str
    wins: int
    ties: int
    losses: int
    value: float  # the first's share, or its lead in CMOS or MUSHRA points
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    clear: bool = False  # after Holm's correction over all pairs

    @property
    def answers(self) -> int:
        return self.wins + self.ties + self.losses

    @property
    def share(self) -> float:
        return (self.wins + self.ties / 2) / self.answers


@dataclass(frozen=True)
class Contrast:
    """How far `first` is ahead of `second` in the figure that ranks them. Rank ranges follow from the clear ones."""

    first: str
    second: str
    value: float
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    clear: bool = False


@dataclass(frozen=True)
class OrderBias:
    """How often the side that came first won, a tie being half."""

    first_wins: float
    # The same with each pair's two orders weighted alike, so that a better system that came first more often is not
    # taken for a bias. None where no pair came in both orders.
    balanced: float | None = None
    low: float | None = None
    high: float | None = None
    clear: bool = False


@dataclass(frozen=True)
class TrialAgreement:
    shared: int  # trials, or in MUSHRA clips, that two raters or more answered
    alpha: float | None  # Krippendorff's: ordinal, or interval for MUSHRA
    exact: float | None  # how often two raters gave the same answer; None for MUSHRA


@dataclass(frozen=True)
class Preferences:
    method: str
    answers: int
    raters: int
    items: int
    systems: list[SystemFigures]  # The best comes first.
    pairs: list[PairFigures]
    contrasts: list[Contrast]
    agreement: TrialAgreement
    order: OrderBias | None = None
    # Where strengths do not exist: systems that never lost or tied against the rest, or never met them.
    unbeaten: list[str] = field(default_factory=list)
