"""Each response with its assessment, for pages that list and plot them. They come from the cached tallies."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import QuerySet

from challenge.models import Challenge, Response, Team
from challenge.storage.consistency import consistent_read
from judging.maths.timing import OnsetSource
from scoring.aggregators.base import load_aggregator
from scoring.aggregators.duplex.aggregator import DuplexAggregator
from scoring.aggregators.duplex.assessment import Assessment
from scoring.aggregators.duplex.tallies import TeamTally, shared_onset_source, tally_teams
from scoring.aggregators.snapshot import Item, item_id
from scoring.domain.evidence import gather_snapshot
from scoring.domain.results_cache import Tallies, current_tallies, remember_each


@dataclass(slots=True)
class Record:
    response: int
    team: str
    language: str
    task: str
    key: str
    assessment: Assessment
    overruled: bool = False

    @property
    def to_review(self) -> bool:
        return self.assessment.disputed and not self.overruled


def submitted_teams(challenge: Challenge) -> list[Team]:
    return list(challenge.teams.exclude(submission=None))


@consistent_read()
def team_records(challenge: Challenge, teams: Sequence[Team]) -> dict[Team, list[Record]]:
    """Each team's current responses, in the order of the test set."""
    tallies = _duplex_tallies(challenge)
    source = _onset_source(tallies)
    names = {key: each.team.name for key, each in tallies.by_team.items() if each.team}

    def read(stale: list[tuple[str, int]]) -> dict[tuple[str, int], list[Record]]:
        responses = Response.objects.filter(team__in=[key for _, key in stale], current=True)
        records = _records(responses, {names[key]: tallies.by_team[key].tally for _, key in stale}, source)
        return {(kind, key): records[names[key]] for kind, key in stale}

    revisions = {
        ("records", team.pk): (tallies.by_team[team.pk].revision, source) for team in teams if team.pk in names
    }
    kept = remember_each(challenge.pk, revisions, read)
    return {team: kept.get(("records", team.pk), []) for team in teams}


@consistent_read()
def read_records(challenge: Challenge, responses: QuerySet[Response]) -> list[Record]:
    """Assesses these afresh, so they may be responses that have been replaced, or whose item was withdrawn."""
    snapshot = gather_snapshot(challenge, responses=responses)
    for name in snapshot.left_out:
        language, task, key = name.split("/", 2)
        snapshot.items.append(Item(name, language, task, key))
    tallies = tally_teams(challenge.protocol, snapshot)
    by_team = _records(responses, tallies, _onset_source(_duplex_tallies(challenge)))
    return [record for records in by_team.values() for record in records]


def find_record(challenge: Challenge, response: Response) -> Record:
    current = (each for each in team_records(challenge, [response.team])[response.team] if each.response == response.pk)
    return next(current, None) or read_records(challenge, Response.objects.filter(pk=response.pk))[0]


def _duplex_tallies(challenge: Challenge) -> Tallies:
    """Those of Equation 2 serve as they are. A benchmark that is scored by means needs a tally of its own here."""
    shared = isinstance(load_aggregator(challenge.protocol), DuplexAggregator)
    return current_tallies(challenge, None if shared else tally_teams)


def _onset_source(tallies: Tallies) -> OnsetSource:
    return shared_onset_source(each.tally for each in tallies.by_team.values() if each.team)


def _records(
    responses: QuerySet[Response], tallies: dict[str, TeamTally], source: OnsetSource
) -> dict[str, list[Record]]:
    """By the name of the team."""
    records: dict[str, list[Record]] = {team: [] for team in tallies}
    rows = responses.order_by("item_id").values_list("id", "team__name", "item__language", "item__task", "item__key")
    for response, team, language, task, key in rows:
        tally, item = tallies[team], item_id(language, task, key)
        assessment = tally.assess(source)[item]
        records[team].append(Record(response, team, language, task, key, assessment, item in tally.overruled))
    return records
