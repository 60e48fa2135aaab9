"""The one cache of results for pages. Each process keeps it in memory, under the revisions of the teams.

What comes from it is shared between requests, so callers must not change it. Exports and releases gather afresh, as
they need the evidence too.
"""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from annotation.domain.kept_rows import forget_rows
from challenge.models import Challenge, Response, Team
from challenge.protocol import Protocol
from challenge.storage.consistency import consistent_read
from challenge.storage.revisions import TeamRevision, read_revisions
from scoring.aggregators import snapshot
from scoring.aggregators.base import Aggregator, RatingsLast, VerdictsLast, load_aggregator, note_departures
from scoring.aggregators.memory import collection_paused
from scoring.aggregators.results import Results
from scoring.domain.evidence import gather_snapshot, gather_verdicts
from scoring.domain.rating_columns import read_ratings

KEPT_CHALLENGES = 4

Name = TypeVar("Name", bound=Hashable)
Value = TypeVar("Value")
Revisions = dict[int, TeamRevision]
TallyTeams = Callable[[Protocol, snapshot.Snapshot], Mapping[str, Any]]


class TeamTally(NamedTuple):
    revision: TeamRevision
    team: snapshot.Team | None  # None while it has no responses
    tally: Any
    unrated: Any = None  # what it starts from, where the aggregator takes ratings last


@dataclass(frozen=True)
class Tallies:
    protocol: Protocol
    testset: snapshot.Snapshot  # with no teams and no evidence
    by_team: dict[int, TeamTally]  # by the team's key, in the order of the teams


@dataclass(frozen=True)
class Current:
    results: Results
    items: list[snapshot.Item]


@consistent_read()
def current_results(challenge: Challenge) -> Current:
    revisions = _read_revisions(challenge)
    return remember(challenge.pk, "results", revisions, lambda: _combine(_tallies(challenge, revisions, None)))


@consistent_read()
def current_tallies(challenge: Challenge, tally: TallyTeams | None = None) -> Tallies:
    """The tallies behind the leaderboard, or else those that another function makes of the same evidence."""
    return _tallies(challenge, _read_revisions(challenge), tally)


@consistent_read()
def remember_for_team(team: Team, name: str, compute: Callable[[], Value]) -> Value:
    """For anything else that is worked out from one team's evidence, which `compute` must read from the database."""
    return remember(team.challenge_id, (name, team.pk), read_revisions(team.challenge, [team.pk]), compute)


def remember(challenge: int, name: Hashable, revision: object, compute: Callable[[], Value]) -> Value:
    """The value that is kept under this name, computed anew unless it is of this revision."""
    return remember_each(challenge, {name: revision}, lambda _: {name: compute()})[name]


def remember_each(
    challenge: int, revisions: Mapping[Name, object], compute: Callable[[list[Name]], Mapping[Name, Value]]
) -> dict[Name, Value]:
    """Like `remember` for several names. One call of `compute` gives the values of all that are out of date."""
    entries = _entries(challenge)
    found = {name: entry for name in revisions if (entry := entries.get(name)) and entry[0] == revisions[name]}
    if stale := [name for name in revisions if name not in found]:
        with collection_paused():
            values = compute(stale)
        for name in stale:
            found[name] = entries[name] = revisions[name], values[name]
    return {name: found[name][1] for name in revisions}


def forget_results() -> None:
    _entries.cache_clear()
    forget_rows()


@lru_cache(maxsize=KEPT_CHALLENGES)
def _entries(challenge: int) -> dict[Hashable, tuple[object, Any]]:
    """A revision and a value for each name."""
    return {}


def _read_revisions(challenge: Challenge) -> Revisions:
    # The key 0 is no team's. Its revision is the challenge's own, which matters while there are no teams.
    return read_revisions(challenge, [0, *challenge.teams.values_list("pk", flat=True)])


def _tallies(challenge: Challenge, revisions: Revisions, tally: TallyTeams | None) -> Tallies:
    name = ("tallies", tally)
    _, earlier = _entries(challenge.pk).get(name, (None, None))
    return remember(challenge.pk, name, revisions, lambda: _tally_changed(challenge.pk, revisions, earlier, tally))


def _tally_changed(
    challenge_id: int, revisions: Revisions, earlier: Tallies | None, tally: TallyTeams | None
) -> Tallies:
    """Reads only the teams whose revision has moved, and of those only their verdicts or ratings, where it can."""
    challenge = Challenge.objects.get(pk=challenge_id)  # The caller's copy may be older than the revisions.
    aggregator = load_aggregator(challenge.protocol)
    kept = earlier.by_team if earlier and aggregator.tallies_apart else {}
    stepwise = None if tally else aggregator
    by_team = {key: kept[key] for key, now in revisions.items() if key in kept and _serves(kept[key], now, stepwise)}
    if earlier and by_team.keys() == revisions.keys() == kept.keys():
        testset = earlier.testset
    else:
        changed = {key: revision for key, revision in revisions.items() if key not in by_team}
        testset, anew = _tally_anew(challenge, changed, narrowed=bool(by_team), tally=tally)
        by_team |= anew

    # A team that was gathered just now for an aggregator that takes ratings last has no tally yet.
    behind = {
        key: each.team.name
        for key, each in by_team.items()
        if each.team and (each.revision != revisions[key] or (each.tally is None and each.unrated is not None))
    }
    tallies = {key: each.tally for key, each in by_team.items()}
    if behind and isinstance(stepwise, RatingsLast):
        read = read_ratings(challenge, behind, testset.items)
        ratings = read.without(read.excluded_raters)
        tallies |= {key: stepwise.add_ratings(by_team[key].unrated, ratings[name]) for key, name in behind.items()}
    elif isinstance(stepwise, VerdictsLast):
        tallies |= {key: stepwise.replace_verdicts(tallies[key], gather_verdicts(challenge, key)) for key in behind}
    current = {key: by_team[key]._replace(revision=revision, tally=tallies[key]) for key, revision in revisions.items()}
    return Tallies(challenge.protocol, testset, current)


def _serves(kept: TeamTally, revision: TeamRevision, aggregator: Aggregator | None) -> bool:
    """Whether it is current, apart from what this aggregator can add last."""
    if isinstance(aggregator, RatingsLast):
        return kept.revision._replace(ratings=revision.ratings) == revision
    if isinstance(aggregator, VerdictsLast):
        return kept.revision._replace(verdicts=revision.verdicts) == revision
    return kept.revision == revision


def _tally_anew(
    challenge: Challenge, revisions: Revisions, *, narrowed: bool, tally: TallyTeams | None
) -> tuple[snapshot.Snapshot, dict[int, TeamTally]]:
    """The test set, and these teams' tallies."""
    aggregator = load_aggregator(challenge.protocol)
    responses = Response.objects.filter(team__in=list(revisions), current=True) if narrowed else None
    unrated: Mapping[str, Any] = {}
    tallies: Mapping[str, Any] = {}
    if isinstance(aggregator, RatingsLast) and not tally:
        evidence = gather_snapshot(challenge, responses=responses, ratings=False)
        unrated = aggregator.tally_unrated(evidence)
    else:
        evidence = gather_snapshot(challenge, responses=responses)
        tallies = tally(challenge.protocol, evidence) if tally else aggregator.tally(evidence)
    names = dict(challenge.teams.values_list("pk", "name"))
    teams = {team.name: team for team in evidence.teams}
    by_team = {}
    for key, revision in revisions.items():
        name = names.get(key, "")
        by_team[key] = TeamTally(revision, teams.get(name), tallies.get(name), unrated.get(name))
    testset = snapshot.Snapshot(items=evidence.items, left_out=evidence.left_out, simulated=evidence.simulated)
    testset.departures = evidence.departures
    return testset, by_team


def _combine(tallies: Tallies) -> Current:
    scored = [(each.team, each.tally) for each in tallies.by_team.values() if each.team]
    field = replace(tallies.testset, teams=[team for team, _ in scored])
    results = load_aggregator(tallies.protocol).combine(field, {team.name: tally for team, tally in scored})
    return Current(note_departures(results, field), field.items)
