"""The one cache of results for pages. Each process keeps it in memory, under the revisions of the teams.

What comes from it is shared between requests, so callers must not change it. Exports and releases gather afresh, as
they need the evidence too.
"""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from challenge.models import Challenge, Response, Team
from challenge.protocol import Protocol
from challenge.storage.consistency import consistent_read
from challenge.storage.revisions import read_revisions
from scoring.aggregators import snapshot
from scoring.aggregators.base import load_aggregator, note_departures
from scoring.aggregators.memory import collection_paused
from scoring.aggregators.results import Results
from scoring.domain.evidence import gather_snapshot

KEPT_CHALLENGES = 4

Name = TypeVar("Name", bound=Hashable)
Value = TypeVar("Value")
TallyTeams = Callable[[Protocol, snapshot.Snapshot], Mapping[str, Any]]


class TeamTally(NamedTuple):
    revision: Hashable
    team: snapshot.Team | None  # None while it has no responses
    tally: Any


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


@lru_cache(maxsize=KEPT_CHALLENGES)
def _entries(challenge: int) -> dict[Hashable, tuple[object, Any]]:
    """A revision and a value for each name."""
    return {}


def _read_revisions(challenge: Challenge) -> dict[int, Hashable]:
    # The key 0 is no team's. Its revision is the challenge's own, which matters while there are no teams.
    return read_revisions(challenge, [0, *challenge.teams.values_list("pk", flat=True)])


def _tallies(challenge: Challenge, revisions: dict[int, Hashable], tally: TallyTeams | None) -> Tallies:
    name = ("tallies", tally)
    _, earlier = _entries(challenge.pk).get(name, (None, None))
    kept = earlier.by_team if earlier else {}
    return remember(challenge.pk, name, revisions, lambda: _tally_changed(challenge.pk, revisions, kept, tally))


def _tally_changed(
    challenge_id: int, revisions: dict[int, Hashable], kept: dict[int, TeamTally], tally: TallyTeams | None
) -> Tallies:
    """Gathers and tallies only the teams whose revision has moved."""
    challenge = Challenge.objects.get(pk=challenge_id)  # The caller's copy may be older than the revisions.
    aggregator = load_aggregator(challenge.protocol)
    kept = kept if aggregator.tallies_apart else {}
    names = dict(challenge.teams.values_list("pk", "name"))
    by_team = {key: kept[key] for key in revisions if key in kept and kept[key].revision == revisions[key]}
    changed = [key for key in revisions if key not in by_team]
    responses = Response.objects.filter(team__in=changed, current=True) if by_team else None
    evidence = gather_snapshot(challenge, responses=responses)
    protocol, teams = challenge.protocol, {team.name: team for team in evidence.teams}
    tallies = tally(protocol, evidence) if tally else aggregator.tally(evidence)
    for key in changed:
        name = names.get(key, "")
        by_team[key] = TeamTally(revisions[key], teams.get(name), tallies.get(name))
    testset = snapshot.Snapshot(items=evidence.items, left_out=evidence.left_out, simulated=evidence.simulated)
    testset.departures = evidence.departures
    return Tallies(protocol, testset, {key: by_team[key] for key in revisions})


def _combine(tallies: Tallies) -> Current:
    scored = [(each.team, each.tally) for each in tallies.by_team.values() if each.team]
    field = replace(tallies.testset, teams=[team for team, _ in scored])
    results = load_aggregator(tallies.protocol).combine(field, {team.name: tally for team, tally in scored})
    return Current(note_departures(results, field), field.items)
