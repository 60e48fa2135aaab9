"""From a live challenge to a record."""

import json
from collections import Counter
from dataclasses import asdict
from typing import Any

from django.db.models import Count

from annotation.monitoring.profiles import summarise_profiles
from challenge.models import Challenge
from challenge.problems import InputError
from judging.models import Measurement
from scoring.exports.record import Record
from scoring.gathering import gather_snapshot
from scoring.snapshot import Snapshot


def gather_record(challenge: Challenge, *, details: bool = True) -> Record:
    """Without `details` it holds only what the leaderboard needs, and is much quicker."""
    snapshot = gather_snapshot(challenge, details=details)
    if not snapshot.teams:
        raise InputError("There are no results yet. Import a submission first.")
    models = (
        {"judges": _judges(snapshot), "scorers": _scorers(challenge), "panels": _panels(challenge)} if details else {}
    )
    return Record(challenge.name, challenge.protocol_source, snapshot, models)


def _judges(snapshot: Snapshot) -> list[dict[str, Any]]:
    """Each setting under which a judge gave verdicts, with how many there are and how many of them count."""
    given: Counter[str] = Counter()
    counted: Counter[str] = Counter()
    for verdict in snapshot.verdicts:
        if verdict.scores and verdict.judge and verdict.details:
            # An imported verdict's settings only say which file and line it came from.
            settings = {} if verdict.source == "import" else verdict.details["settings"]
            setup = {"judge": verdict.judge, "model": verdict.details["model"], "settings": settings}
            key = json.dumps(setup, sort_keys=True)
            given[key] += 1
            counted[key] += verdict.official
    return [{**json.loads(key), "verdicts": given[key], "official": counted[key]} for key in sorted(given)]


def _scorers(challenge: Challenge) -> list[dict[str, Any]]:
    in_force = Measurement.objects.filter(response__team__challenge=challenge, response__current=True, current=True)
    rows = in_force.values("scorer", "signature", "transcriber").annotate(measurements=Count("id"))
    return sorted(map(dict, rows), key=lambda row: (row["scorer"], row["signature"], row["transcriber"]))


def _panels(challenge: Challenge) -> list[dict[str, Any]]:
    """Who rated in each study and language, as counts, and under which conditions."""
    return [
        {"study": study.name, "purpose": study.purpose, "level_loudness": study.level_loudness, **asdict(profile)}
        for study in challenge.studies.order_by("id")
        for profile in summarise_profiles(study)
    ]
