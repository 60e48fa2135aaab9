"""Each current response with its assessment, straight from the database, for pages that list and plot them.

A full test set is 5,000 responses a team, so each team's records are kept in memory until its evidence changes.
Overruling one label then costs one team's reading, not the whole challenge's.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from django.db.models import Max, QuerySet

from challenge.models import Challenge, Response, Team
from judging.duplex.timing import OnsetSource, onset_source
from judging.models import Measurement, Verdict
from judging.verdicts import counting_verdicts
from scoring.duplex.assessment import Assessment, assess
from scoring.duplex.options import label_dimension, task_rules


@dataclass(frozen=True, slots=True)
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


def team_records(challenge: Challenge, teams: Sequence[Team]) -> dict[Team, list[Record]]:
    """In the order of the test set."""
    source = challenge_onset_source(challenge)
    shared = (challenge.created_at, _last_change(challenge), source)
    measurements, verdicts = _latest(Measurement.objects, teams), _latest(Verdict.objects, teams)
    kept = {
        team: _kept_for((shared, team.pk, team.name, measurements.get(team.pk), verdicts.get(team.pk)))
        for team in teams
    }
    if stale := [team for team in teams if kept[team].records is None]:
        read = read_records(challenge, Response.objects.filter(team__in=stale, current=True), source)
        for team in stale:
            kept[team].records = [record for record in read if record.team == team.name]
    return {team: kept[team].records or [] for team in teams}


def read_records(challenge: Challenge, responses: QuerySet[Response], source: OnsetSource) -> list[Record]:
    rules, dimension = task_rules(challenge.protocol), label_dimension(challenge.protocol)
    measured: dict[int, dict[str, Any]] = defaultdict(dict)
    rows = Measurement.objects.filter(response__in=responses, current=True).values_list("response_id", "values")
    for response, values in rows:
        measured[response].update(values)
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
    newest = Measurement.objects.aggregate(newest=Max("id"))["newest"]
    return _onset_source(challenge.pk, (challenge.created_at, _last_change(challenge), newest))


@lru_cache(maxsize=16)
def _onset_source(challenge_id: int, evidence: Hashable) -> OnsetSource:
    current = Measurement.objects.filter(response__team__challenge=challenge_id, response__current=True, current=True)
    responses = current.filter(values__has_key="first_response").values_list("values__first_response", flat=True)
    return onset_source({"first_response": response} for response in responses)


def _last_change(challenge: Challenge) -> int | None:
    """Whatever changes an assessment without adding evidence is logged: a submission, a judge, a ruling, the protocol."""
    return challenge.log.exclude(action="verdict.overruled").values_list("id", flat=True).first()


def _latest(evidence: Any, teams: Sequence[Team]) -> dict[int, int]:
    rows = evidence.filter(response__team__in=teams).order_by().values_list("response__team").annotate(Max("id"))
    return dict(rows)
