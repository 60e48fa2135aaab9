"""Each current response with its assessment, straight from the database, for pages that list and plot them.

A full test set is 5,000 responses a team, so each team's records are kept in memory until its evidence changes.
Overruling one label then costs one team's reading, not the whole challenge's.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from django.db.models import Count, QuerySet
from pydantic_core import from_json

from challenge.models import Challenge, Response, Team
from challenge.storage.consistency import consistent_read
from judging.domain.verdicts import counting_verdicts
from judging.maths.timing import OnsetSource, onset_source
from judging.models import Measurement, Verdict
from scoring.aggregators.duplex.assessment import Assessment, assess
from scoring.aggregators.duplex.options import label_dimension, task_rules
from scoring.aggregators.memory import collection_paused
from scoring.domain.evidence import MEASUREMENT_COUNTS, VALUES_AS_TEXT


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


@dataclass
class _Kept:
    records: list[Record] | None = None


@lru_cache(maxsize=40)
def _kept_for(evidence: Hashable) -> _Kept:
    return _Kept()


def submitted_teams(challenge: Challenge) -> list[Team]:
    return list(challenge.teams.exclude(submission=None))


@consistent_read()
def team_records(challenge: Challenge, teams: Sequence[Team]) -> dict[Team, list[Record]]:
    """In the order of the test set."""
    shared = (_decisions(challenge), challenge_onset_source(challenge))
    measurements = _counts(Measurement.objects, teams, MEASUREMENT_COUNTS)
    verdicts = _counts(Verdict.objects, teams, {"all": Count("id")})
    kept = {
        team: _kept_for((shared, team.pk, team.name, measurements.get(team.pk), verdicts.get(team.pk)))
        for team in teams
    }
    if stale := [team for team in teams if kept[team].records is None]:
        read = read_records(challenge, Response.objects.filter(team__in=stale, current=True))
        # A team may have been renamed since its row was loaded.
        names = dict(challenge.teams.values_list("pk", "name"))
        for team in stale:
            kept[team].records = [record for record in read if record.team == names.get(team.pk)]
    return {team: kept[team].records or [] for team in teams}


@collection_paused()
def read_records(challenge: Challenge, responses: QuerySet[Response]) -> list[Record]:
    source = challenge_onset_source(challenge)
    rules, dimension = task_rules(challenge.protocol), label_dimension(challenge.protocol)
    measured: dict[int, dict[str, Any]] = defaultdict(dict)
    rows = Measurement.objects.filter(response__in=responses, current=True).values_list("response_id", VALUES_AS_TEXT)
    for response, text in rows:
        measured[response].update(from_json(text))
    verdicts = counting_verdicts(challenge, responses=responses)

    records = []
    fields = ("id", "team__name", "item__language", "item__task", "item__key", "faults")
    for response, team, language, task, key, faults in responses.order_by("item_id").values_list(*fields):
        verdict = verdicts.get(response)
        label = verdict.scores.get(dimension) if verdict else None
        assessment = assess(rules[task], faults, label, measured[response], source)
        overruled = verdict is not None and verdict.source == Verdict.Source.OVERRULING
        records.append(Record(response, team, language, task, key, assessment, overruled))
    return records


def challenge_onset_source(challenge: Challenge) -> OnsetSource:
    return _onset_source(challenge.pk, measured_state(challenge))


def measured_state(challenge: Challenge) -> Hashable:
    """Changes whenever the challenge's current measurements may have."""
    counts = Measurement.objects.filter(response__team__challenge=challenge).aggregate(**MEASUREMENT_COUNTS)
    return _decisions(challenge), *counts.values()


@lru_cache(maxsize=16)
@collection_paused()
def _onset_source(challenge_id: int, state: Hashable) -> OnsetSource:
    current = Measurement.objects.filter(response__team__challenge=challenge_id, response__current=True, current=True)
    return onset_source(from_json(text) for text in current.values_list(VALUES_AS_TEXT, flat=True).iterator())


def _decisions(challenge: Challenge) -> Hashable:
    """What changes an assessment without adding evidence is logged: a submission, a judge, a ruling, the protocol."""
    return challenge.pk, challenge.created_at, challenge.log.exclude(action="verdict.overruled").count()


def _counts(evidence: Any, teams: Sequence[Team], counts: dict[str, Count]) -> dict[int, Hashable]:
    """Evidence is only ever added, so its count tells whether it changed."""
    rows = evidence.filter(response__team__in=teams).order_by().values_list("response__team").annotate(**counts)
    return {row[0]: row for row in rows}
