"""A challenge's results for pages: kept in memory for as long as nothing behind them changes.

Exports and releases gather afresh, as they need the evidence too.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import lru_cache

from django.db.models import Count, Max, Sum, TextField
from django.db.models.functions import Cast

from annotation.models import Clip, Rating
from challenge.models import Challenge, Response
from challenge.storage.consistency import read_challenge
from judging.models import Appointment, Measurement, Verdict, Withdrawal
from scoring.aggregators.base import aggregate
from scoring.aggregators.memory import collection_paused
from scoring.aggregators.results import Results
from scoring.aggregators.snapshot import Item
from scoring.domain.evidence import MEASUREMENT_COUNTS, gather_snapshot

KEPT_RESULTS = 4


@dataclass(frozen=True)
class Current:
    """Shared between requests: read it, and change nothing."""

    results: Results
    items: list[Item]


def current_results(challenge: Challenge) -> Current:
    # Both come from one moment, or results could be kept under the fingerprint of another.
    with read_challenge(challenge) as challenge:
        return _score(challenge, _fingerprint(challenge))


def forget_results() -> None:
    _score.cache_clear()


@lru_cache(maxsize=KEPT_RESULTS)
@collection_paused()
def _score(challenge: Challenge, fingerprint: Hashable) -> Current:
    snapshot = gather_snapshot(challenge)
    return Current(aggregate(challenge.protocol, snapshot), snapshot.items)


def _fingerprint(challenge: Challenge) -> str:
    """Evidence is only ever added, so its count tells. What decides which of it counts is small, and is taken whole.

    Every decision is logged too, so a new kind of decision needs nothing here.
    """
    responses = Response.objects.filter(team__challenge=challenge, current=True).order_by("id")
    faulty = responses.annotate(text=Cast("faults", TextField())).exclude(text="[]")
    inactive = Clip.objects.filter(study__challenge=challenge).exclude(state=Clip.State.ACTIVE)
    declared = ("architecture_level", "submission_id", "submission__hardware", "submission__run_by")
    judges = Appointment.objects.filter(challenge=challenge).select_related("judge")
    return repr(
        [
            (challenge.created_at, challenge.protocol_source, challenge.testset_digest, challenge.simulated),
            challenge.log.aggregate(Count("id"), Max("created_at")),
            Rating.objects.filter(study__challenge=challenge).count(),
            Verdict.objects.filter(response__team__challenge=challenge).count(),
            Withdrawal.objects.filter(verdict__response__team__challenge=challenge).count(),
            Measurement.objects.filter(response__team__challenge=challenge).aggregate(**MEASUREMENT_COUNTS),
            responses.aggregate(Count("id"), Sum("id")),
            list(faulty.values_list("id", "text")),
            list(inactive.order_by("id").values_list("id", "state")),
            list(challenge.teams.values_list("name", "status", *declared)),
            list(challenge.raters.values_list("name", "language", "state")),
            [
                (each.official_tasks, judge.pk, judge.name, judge.model, judge.takes_audio, judge.request_parameters)
                for each in judges
                for judge in [each.judge]
            ],
        ]
    )
