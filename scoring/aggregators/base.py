"""The interface between a protocol and its equation. Nothing here needs a database."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from decimal import Decimal

from challenge.common import registry
from challenge.protocol import Protocol
from scoring.aggregators.memory import collection_paused
from scoring.aggregators.results import Results
from scoring.aggregators.snapshot import Snapshot


@dataclass(frozen=True)
class Component:
    """A column that `humdial score` looks for in a table of components."""

    key: str
    aliases: tuple[str, ...] = ()
    minimum: float | None = None
    maximum: float | None = None
    by_language: bool = (
        True  # given for each language (a language column, or `key_zh`); else once for the team is enough
    )


@dataclass
class TeamComponents:
    team: str
    status: str = "ranked"
    values: dict[str, dict[str, Decimal]] = field(default_factory=dict)  # by scope (language or OVERALL), then by key


@dataclass(frozen=True)
class RaterEffects:
    """Unrounded finals by team, as they would be otherwise."""

    without: dict[str, dict[str, float]]  # by the rater left out; absent where a score rests on that rater alone
    unbiased: dict[str, float]


class Aggregator(ABC):
    """Turns evidence into results under one protocol. Registered by name in `challenge.common.registry.aggregators`."""

    response_page = (
        "response-evidence"  # the page that one item's value opens; it takes the slug and the response's key
    )
    detail_page = ""  # a page that goes deeper than the leaderboard, if there is one; it takes the slug

    def __init__(self, protocol: Protocol) -> None:
        self.protocol = protocol

    @abstractmethod
    def aggregate(self, snapshot: Snapshot, *, intervals: bool = True) -> Results:
        """Score every team. With `intervals=False`, what-if runs get the same values sooner."""

    @abstractmethod
    def components(self) -> list[Component]:
        """What a table must hold for `score_components`."""

    @abstractmethod
    def score_components(self, teams: list[TeamComponents]) -> Results:
        """Finals and ranks from components that were worked out elsewhere. An empty cell is an absent key."""

    def rater_effects(self, snapshot: Snapshot, results: Results) -> RaterEffects | None:
        """None where raters have no part in the final."""
        return None


def load_aggregator(protocol: Protocol) -> Aggregator:
    aggregator: Aggregator = registry.aggregators[protocol.aggregator](protocol)
    return aggregator


@collection_paused()
def aggregate(protocol: Protocol, snapshot: Snapshot, *, intervals: bool = True) -> Results:
    return load_aggregator(protocol).aggregate(snapshot, intervals=intervals)
