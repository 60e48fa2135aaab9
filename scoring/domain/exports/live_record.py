"""Gathers a live challenge from the database into a `Record`."""

import json
from collections import Counter
from typing import Any

from django.db.models import Count, Min
from django.utils import timezone

from annotation.domain.crowds.summary import count_turnout
from annotation.domain.monitoring.profiles import summarise_profiles
from annotation.models import Assignment, Crowd, Source, Study
from challenge.common.problems import InputError, Message
from challenge.domain.team_inputs import known_names
from challenge.models import Challenge
from challenge.storage.consistency import read_challenge
from judging.models import Measurement
from scoring.aggregators.snapshot import Snapshot
from scoring.domain import archive_schema as schema
from scoring.domain.evidence import gather_snapshot
from scoring.domain.exports.record import Record
from scoring.domain.judged_pairs import add_judges_answers

PLAYED_HERE = (Source.PAGE, Source.KIT)


def gather_record(challenge: Challenge, *, details: bool = True) -> Record:
    """Without `details` it holds only what the leaderboard needs, and is much quicker."""
    with read_challenge(challenge) as challenge:
        record = Record(challenge.name, challenge.protocol_source, gather_snapshot(challenge, details=details))
        if not record.snapshot.teams:
            raise InputError("There are no results yet. Import a submission first.")
        if details:
            add_judges_answers(challenge, record.snapshot.comparisons)
            record.item_names = known_names(challenge)
            record.models = {
                "judges": _judges(record.snapshot),
                "scorers": _scorers(challenge),
                "panels": _panels(challenge, record),
            }
            if crowds := _crowds(challenge):
                record.models["crowds"] = crowds
    return record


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


def _panels(challenge: Challenge, record: Record) -> list[dict[str, Any]]:
    """Who rated in each study and language, as counts, and under which conditions."""
    panels = []
    for study in challenge.studies.order_by("id"):
        for profile in summarise_profiles(study):
            loudness = _loudness(study, profile.language, record.rating_sources[study.name, profile.language])
            panels.append({"study": study.name, "purpose": study.purpose, **loudness, **schema.PANEL.write(profile)})
    return panels


def _crowds(challenge: Challenge) -> list[dict[str, Any]]:
    """A panel has only those who rated, so this is where the people who were screened out are counted."""
    return [
        {"study": crowd.study.name, **schema.TURNOUT.write(turnout)}
        for crowd in Crowd.objects.filter(study__challenge=challenge).order_by("study")
        for turnout in count_turnout(crowd)
    ]


def _loudness(study: Study, language: str, sources: Counter[str]) -> dict[str, Any]:
    """The study's setting says nothing of ratings that were made elsewhere, or before the setting was last changed."""
    if not any(sources[source] for source in PLAYED_HERE):
        return {"level_loudness": None}
    done = study.assignments.filter(state=Assignment.State.DONE, source__in=PLAYED_HERE, clip__language=language)
    began = done.aggregate(first=Min("handed_at"))["first"] or timezone.now()
    changes = study.challenge.log.filter(action="study.changed", created_at__gt=began).values_list("message", flat=True)
    for change in map(Message.from_json, changes):
        # The heading names the study and the settings. Version 0.1.0 logged it alone, and later ones as a first line.
        heading = change.params.get("lines", [change])[0].params
        is_ours = heading["study"] == study.title_in_log
        if is_ours and "level_loudness" in heading["changes"]:
            return {"level_loudness": None, "loudness_changed": True}
    return {"level_loudness": study.level_loudness}
