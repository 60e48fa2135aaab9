"""Everything that a challenge's figures are computed from, as plain data.

Rows name each other by team name and item id, never by database key, so a snapshot means the same in a release
archive as on the server. Evidence is listed in the order it was recorded. No score depends on the `details` of an
item, a response or a piece of evidence, which are gathered only when asked for.
"""

from dataclasses import dataclass, field
from typing import Any

from challenge.readers.datasheet import has_synthetic_tag

RANKED_STATUSES = frozenset({"ranked", "baseline"})
ELIMINATED = "eliminated"
RUNNING, COMPLETE, DECLARED, ABANDONED = "running", "complete", "declared", "abandoned"  # the states of a tie-break


def item_id(language: str, task: str, key: str) -> str:
    return f"{language}/{task}/{key}"


@dataclass(slots=True)
class Team:
    name: str
    status: str = "ranked"
    details: dict[str, Any] = field(default_factory=dict)  # what was declared about the submission, such as hardware


@dataclass(slots=True)
class Departure:
    """A team that is out. It is not among the snapshot's teams, so it shapes no figure."""

    team: str
    status: str  # disqualified or withdrawn
    reason: str = ""  # an organizer's; a team's own is private


@dataclass(slots=True)
class Item:
    id: str
    language: str
    task: str
    key: str
    tags: dict[str, Any] = field(default_factory=dict)
    details: dict[str, Any] | None = None  # content and audio hashes


@dataclass(slots=True)
class Response:
    team: str
    item: str
    faults: tuple[str, ...] = ()  # A fault that an organizer overruled is not listed.
    details: dict[str, Any] | None = None  # content and audio hashes


@dataclass(slots=True)
class Rating:
    """One person's answer on one dimension of one clip."""

    team: str
    item: str
    dimension: str
    score: int | float | str  # a label where the dimension has no order
    rater: str
    study: str = ""
    purpose: str = "official"  # of the study: official or audit
    kind: str = "real"  # real, practice, gold, trap or repeat
    excluded: str = ""  # why it is left out; empty while it stands
    details: dict[str, Any] | None = None  # when it was given

    @property
    def stands(self) -> bool:
        """Whether it enters its own study's statistics. A rating of an audit study stands, but does not count."""
        return self.kind == "real" and not self.excluded

    @property
    def counts(self) -> bool:
        """Whether it enters the team's score."""
        return self.purpose == "official" and self.kind == "real" and not self.excluded


@dataclass(slots=True)
class Verdict:
    """One judge's answer on one response."""

    team: str
    item: str
    scores: dict[str, Any]  # by dimension key: a number, or a label
    judge: str = ""
    repeat: int = 0
    source: str = "judge"  # judge, import, simulation or overruling
    official: bool = True  # whether it enters the score; of several that do, the later one wins
    # One of: scored, unscored (no readable answer), skipped (nothing to judge), replaced (its reply was replaced),
    # withdrawn, or outdated (given under another rubric, other settings or an earlier transcript).
    status: str = "scored"
    length: int | None = None  # of the reply that was judged, in characters
    details: dict[str, Any] | None = None  # reasons, prompt, raw reply, model and settings


@dataclass(slots=True)
class Measurement:
    """What one scorer found in one response."""

    team: str
    item: str
    scorer: str
    values: dict[str, Any]


@dataclass(slots=True)
class Answer:
    """One person's or judge's answer to one question of one trial."""

    rater: str
    item: str
    dimension: str
    systems: list[str]  # in the order shown
    scores: list[float]  # for a pair, the second against the first; for MUSHRA, one for each system
    kind: str = "real"
    excluded: str = ""  # why it is left out; empty while it stands
    details: dict[str, Any] | None = None  # when it was given

    @property
    def stands(self) -> bool:
        return self.kind == "real" and not self.excluded

    @property
    def language(self) -> str:
        return self.item.partition("/")[0]


@dataclass(slots=True)
class Owed:
    """Planned answers to a team's trials that nobody has given yet."""

    team: str
    language: str
    dimension: str
    count: int


@dataclass(slots=True)
class TieBreak:
    number: int
    state: str
    ranks: list[int]  # the official ones of its test's teams, when it was started
    repeats: list[int]  # the earlier tie-breaks that compared two of these teams
    lapsed: int  # answers of the declared outcome that would no longer count


@dataclass(slots=True)
class Comparison:
    """One side-by-side test."""

    study: str
    method: str
    dimensions: list[str]
    teams: list[str]
    controls: list[str] = field(default_factory=list)  # MUSHRA's hidden reference, and then its anchors
    official: bool = False  # whether it is the protocol's own, which makes the leaderboard
    closed: bool = False
    wanted: int = 0  # answers to whole trials
    answered: int = 0
    lost_trials: int = 0
    missing_replies: dict[str, int] = field(default_factory=dict)  # by team; they are in no trial
    owed: list[Owed] = field(default_factory=list)
    tie_break: TieBreak | None = None
    answers: list[Answer] = field(default_factory=list)
    judges_answers: list[Answer] = field(default_factory=list)  # choices, even in a CMOS test; they enter no figure


@dataclass(slots=True)
class Snapshot:
    teams: list[Team] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)
    responses: list[Response] = field(default_factory=list)
    ratings: list[Rating] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    measurements: list[Measurement] = field(default_factory=list)
    simulated: bool = False
    left_out: dict[str, Any] = field(default_factory=dict)  # why nobody is scored on an item, by its id
    # The team and item of each reply whose clip an organizer took out of the official study. No rating is owed for it.
    excluded_clips: list[tuple[str, str]] = field(default_factory=list)
    comparisons: list[Comparison] = field(default_factory=list)
    errata: list[dict[str, Any]] = field(default_factory=list)  # on record only: items withdrawn or corrected
    departures: list[Departure] = field(default_factory=list)

    @property
    def synthetic(self) -> bool:
        """Whether a speech model voiced the test set."""
        return has_synthetic_tag(item.tags for item in self.items)

    def counted_ratings(self) -> list[Rating]:
        return [rating for rating in self.ratings if rating.counts]

    def counted_opinions(self) -> list[Rating | Answer]:
        """All that people add to the scores: ratings, and answers in the protocol's own side-by-side test."""
        answers = (each for test in self.comparisons if test.official for each in test.answers if each.stands)
        return [*self.counted_ratings(), *answers]

    def official_scores(self) -> dict[tuple[str, str], dict[str, Any]]:
        """The judged scores in force, by team and item."""
        scores: dict[tuple[str, str], dict[str, Any]] = {}
        for verdict in self.verdicts:
            if verdict.official:
                scores.setdefault((verdict.team, verdict.item), {}).update(verdict.scores)
        return scores

    def measured_values(self) -> dict[tuple[str, str], dict[str, Any]]:
        """The values of all scorers together, by team and item."""
        values: dict[tuple[str, str], dict[str, Any]] = {}
        for measurement in self.measurements:
            values.setdefault((measurement.team, measurement.item), {}).update(measurement.values)
        return values
