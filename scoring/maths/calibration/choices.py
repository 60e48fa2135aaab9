"""A judge's choices between two replies, given in both orders, against itself and against people."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations
from statistics import fmean

import numpy as np

from scoring.maths.comparisons.pairs import measure_mean
from scoring.maths.intervals import number

EVEN = 0.5


@dataclass(frozen=True)
class JudgedPair:
    """Every choice is 1 where `first` is preferred, -1 where `second` is, and 0 for a tie."""

    item: str
    first: str
    second: str
    shown_first: int  # the judge's, with `first` as system A
    shown_second: int  # and with `first` as system B
    people: dict[int, int]  # by rater

    @property
    def choice(self) -> int:
        """A judge that takes the same side in both orders has not chosen a reply."""
        return int(np.sign(self.shown_first + self.shown_second))


@dataclass(frozen=True)
class Share:
    value: float
    low: float | None
    high: float | None
    count: int

    @property
    def is_uneven(self) -> bool:
        return self.low is not None and self.high is not None and not self.low <= EVEN <= self.high


@dataclass(frozen=True)
class PairShares:
    """How often `first` wins, a tie being half, on the trials that both the judge and people answered."""

    first: str
    second: str
    trials: int
    judge: float
    people: float


@dataclass(frozen=True)
class ChoiceAudit:
    trials: int
    first_side: Share  # of the judge's answers that go to system A, a tie being half
    position_bias: bool
    consistency: float  # the share of trials with the same answer in both orders
    agreement: Share | None  # of people's choices that the judge shares; where it chose neither, half
    one_rater: float | None  # the same for another rater of the trial
    pairs: list[PairShares]


def audit_choices(trials: Sequence[JudgedPair]) -> ChoiceAudit:
    """It needs at least one trial."""
    # Every trial is asked both ways round, so the replies' own merits cancel.
    leans = [((each.shown_first - each.shown_second) / 2, each.item, place) for place, each in enumerate(trials)]
    first_side = _share(leans)
    matches = [
        (choice * each.choice, each.item, rater) for each in trials for rater, choice in each.people.items() if choice
    ]
    among_people = [
        fmean(one * other for one, other in duels)
        for each in trials
        if (duels := [duel for duel in permutations(each.people.values(), 2) if duel[0]])
        for _ in filter(None, each.people.values())  # Each choice weighs the same, as it does for the judge.
    ]
    return ChoiceAudit(
        trials=len(trials),
        first_side=first_side,
        position_bias=first_side.is_uneven,
        consistency=fmean(each.shown_first == each.shown_second for each in trials),
        agreement=_share(matches) if matches else None,
        one_rater=_as_share(fmean(among_people)) if among_people else None,
        pairs=_pair_shares(trials),
    )


def _share(answers: Sequence[tuple[float, str, int]]) -> Share:
    """From values between -1 and 1, each with its item and its rater."""
    values, items, raters = zip(*answers, strict=True)
    mean = measure_mean(np.array(values, dtype=float), number(items), number(raters), 1)
    low, high = (None if end is None else _as_share(end) for end in (mean.low, mean.high))
    return Share(_as_share(mean.value), low, high, len(answers))


def _as_share(lead: float) -> float:
    return (lead + 1) / 2


def _pair_shares(trials: Sequence[JudgedPair]) -> list[PairShares]:
    by_pair: dict[tuple[str, str], list[JudgedPair]] = defaultdict(list)
    for each in trials:
        if each.people:
            by_pair[each.first, each.second].append(each)
    return [
        PairShares(
            *pair,
            len(own),
            _as_share(fmean(each.choice for each in own)),
            _as_share(fmean(fmean(each.people.values()) for each in own)),
        )
        for pair, own in sorted(by_pair.items())
    ]
