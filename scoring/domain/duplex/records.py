"""Each response with its assessment, for pages that list and plot them. They come from the cached tallies."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from django.db.models import QuerySet

from challenge.models import Challenge, Response, Team
from challenge.storage.consistency import consistent_read
from judging.maths.timing import OnsetSource
from scoring.aggregators.base import load_aggregator
from scoring.aggregators.duplex.aggregator import DuplexAggregator
from scoring.aggregators.duplex.assessment import Assessment
from scoring.aggregators.duplex.tallies import TeamTally, shared_onset_source, tally_teams
from scoring.aggregators.snapshot import item_id
from scoring.domain.evidence import gather_snapshot
from scoring.domain.results_cache import Tallies, current_tallies, remember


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
    records: dict[Team, list[Record]] = {team: [] for team in teams}
    for team in teams:
        if (kept := tallies.by_team.get(team.pk)) and kept.team:
            read = partial(_records, team.responses.filter(current=True), {kept.team.name: kept.tally}, source)
            records[team] = remember(challenge.pk, ("records", team.pk), (kept.revision, source), read)
    return records


@consistent_read()
def read_records(challenge: Challenge, responses: QuerySet[Response]) -> list[Record]:
    """Assesses these afresh, so they may be responses that have been replaced."""
    tallies = tally_teams(challenge.protocol, gather_snapshot(challenge, responses=responses))
    return _records(responses, tallies, _onset_source(_duplex_tallies(challenge)))


def find_record(challenge: Challenge, response: Response) -> Record:
    current = (each for each in team_records(challenge, [response.team])[response.team] if each.response == response.pk)
    return next(current, None) or read_records(challenge, Response.objects.filter(pk=response.pk))[0]


def _duplex_tallies(challenge: Challenge) -> Tallies:
    """Those of Equation 2 serve as they are. A benchmark that is scored by means needs a tally of its own here."""
    shared = isinstance(load_aggregator(challenge.protocol), DuplexAggregator)
    return current_tallies(challenge, None if shared else tally_teams)


def _onset_source(tallies: Tallies) -> OnsetSource:
    return shared_onset_source(each.tally for each in tallies.by_team.values() if each.team)


def _records(responses: QuerySet[Response], tallies: dict[str, TeamTally], source: OnsetSource) -> list[Record]:
    records = []
    rows = responses.order_by("item_id").values_list("id", "team__name", "item__language", "item__task", "item__key")
    for response, team, language, task, key in rows:
        tally, item = tallies[team], item_id(language, task, key)
        records.append(Record(response, team, language, task, key, tally.assess(source)[item], item in tally.overruled))
    return records
