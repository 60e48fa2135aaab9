"""The interface between a protocol and its equation. Nothing here needs a database."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from challenge.common import registry
from challenge.common.problems import Message
from challenge.protocol import Protocol
from scoring.aggregators.memory import collection_paused
from scoring.aggregators.results import Difference, Note, Results
from scoring.aggregators.snapshot import Snapshot, Verdict
from scoring.aggregators.team_ratings import TeamRatings, ratings_by_team

# By team and item, then by dimension: a number in place of the judge's score, or of a label's success (1 or 0).
Corrections = dict[tuple[str, str], dict[str, float]]


@dataclass(frozen=True)
class Component:
    """A column that `humdial score` looks for in a table of components."""

    key: str
    aliases: tuple[str, ...] = ()
    minimum: float | None = None
    maximum: float | None = None
    # Whether it is needed for each language, in a language column or as `key_zh`, or only once for each team.
    by_language: bool = True


@dataclass
class TeamComponents:
    team: str
    status: str = "ranked"
    values: dict[str, dict[str, Decimal]] = field(default_factory=dict)  # by scope (language or OVERALL), then by key


@dataclass(frozen=True)
class RaterEffects:
    """Each team's unrounded final as it would be without one rater, or with the raters' biases taken out."""

    without: dict[str, dict[str, float]]  # by the rater left out; absent where a score rests on that rater alone
    unbiased: dict[str, float]


class Aggregator(ABC):
    """Turns evidence into results under one protocol. It is listed by name in `humdial/plugins.py`."""

    # Raise this with every change that gives other figures from the same evidence, and keep the old calculation under
    # `if self.version < N`. An old release is verified by an instance whose version is set back after it is built.
    version = 1
    # The page that one item's value opens. It takes the challenge's slug and the response's key.
    response_page = "response-evidence"
    detail_page = ""  # a page that goes deeper than the leaderboard, if there is one; it takes the slug
    tallies_apart = True  # false where one team's evidence changes the others' tallies, so that none can be kept

    def __init__(self, protocol: Protocol) -> None:
        self.protocol = protocol

    def aggregate(self, snapshot: Snapshot, *, intervals: bool = True) -> Results:
        """Score every team. With `intervals=False`, what-if runs get the same values sooner."""
        return self.combine(snapshot, self.tally(snapshot, intervals=intervals), intervals=intervals)

    @abstractmethod
    def tally(self, snapshot: Snapshot, *, intervals: bool = True) -> Mapping[str, Any]:
        """A tally for each team, by name. Each depends on the test set and on that team's own evidence alone."""

    @abstractmethod
    def combine(self, snapshot: Snapshot, tallies: Mapping[str, Any], *, intervals: bool = True) -> Results:
        """Compare and rank the teams. It reads the snapshot's teams and items but no evidence, and changes no tally."""

    @abstractmethod
    def components(self) -> list[Component]:
        """What a table must hold for `score_components`."""

    @abstractmethod
    def score_components(self, teams: list[TeamComponents]) -> Results:
        """Finals and ranks from components that were worked out elsewhere. An empty cell is an absent key."""

    def pair(
        self, snapshot: Snapshot, tallies: Mapping[str, Any], teams: tuple[str, str], keys: Sequence[str], scope: str
    ) -> dict[str, Difference]:
        """By column key, the first team's figure less the second's, paired. A column that it cannot pair is absent."""
        return {}

    def rater_effects(self, snapshot: Snapshot, results: Results) -> RaterEffects | None:
        """None where raters have no part in the final."""
        return None

    def aggregate_corrected(self, snapshot: Snapshot, corrections: Corrections) -> Results | None:
        """Score with these values in place of verdicts. Only their means over a whole task have a meaning.

        The results' columns are the final and those that are such means. None where there is no such column.
        """
        return None


class RatingsLast(Aggregator):
    """Tallies a team's other evidence first, so that pages can keep that and follow new ratings alone."""

    def tally(self, snapshot: Snapshot, *, intervals: bool = True) -> dict[str, Any]:
        unrated, ratings = self.tally_unrated(snapshot), ratings_by_team(self.protocol, snapshot)
        return {team: self.add_ratings(own, ratings[team], intervals=intervals) for team, own in unrated.items()}

    @abstractmethod
    def tally_unrated(self, snapshot: Snapshot) -> Mapping[str, Any]:
        """For each team, what `add_ratings` starts from. It reads neither ratings nor excluded clips."""

    @abstractmethod
    def add_ratings(self, unrated: Any, ratings: TeamRatings, *, intervals: bool = True) -> Any:
        """The team's tally with all its ratings. The same `unrated` may be given again with others."""


class VerdictsLast(Aggregator):
    """Can follow new verdicts without the team's other evidence."""

    @abstractmethod
    def replace_verdicts(self, tally: Any, verdicts: Sequence[Verdict]) -> Any:
        """A new tally, with these as all the team's verdicts."""


def latest_version(protocol: Protocol) -> int:
    return int(registry.aggregators[protocol.aggregator].version)


def load_aggregator(protocol: Protocol, version: int | None = None) -> Aggregator:
    """Give a `version` only to repeat the calculation of an earlier release."""
    aggregator: Aggregator = registry.aggregators[protocol.aggregator](protocol)
    if version is not None:
        if not 1 <= version <= aggregator.version:
            raise ValueError(f"The aggregator {protocol.aggregator} has no version {version}.")
        aggregator.version = version
    return aggregator


@collection_paused()
def aggregate(protocol: Protocol, snapshot: Snapshot, *, intervals: bool = True, version: int | None = None) -> Results:
    return note_departures(load_aggregator(protocol, version).aggregate(snapshot, intervals=intervals), snapshot)


def note_departures(results: Results, snapshot: Snapshot) -> Results:
    """Says who is out, wherever these results are shown or exported."""
    for departure in snapshot.departures:
        if departure.status == "disqualified":
            message = Message("%(team)s was disqualified, and enters no figure.", team=departure.team)
        else:
            message = Message("%(team)s has withdrawn, and enters no figure.", team=departure.team)
        if departure.reason:
            message = Message("%(departure)s The reason: %(reason)s", departure=message, reason=departure.reason)
        results.notes.append(Note(message))
    return results
