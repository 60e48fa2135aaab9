"""From the database to a snapshot, in a number of queries that does not depend on the size of the challenge."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
from django.db.models import Count, Q, QuerySet, TextField
from django.db.models.functions import Cast
from pydantic_core import from_json

from annotation import models as annotation
from annotation.domain.ratings import counting_ratings, read_scores
from annotation.domain.studies import study_dimensions
from challenge import models
from challenge.models import Challenge
from challenge.storage.bulk import read_rows
from challenge.storage.consistency import consistent_read, read_challenge
from judging import models as judging
from judging.domain.verdicts import counting_verdicts, settled_verdicts, verdicts_in_force
from scoring.aggregators.base import aggregate
from scoring.aggregators.memory import collection_paused
from scoring.aggregators.results import Results
from scoring.aggregators.snapshot import Item, Measurement, Rating, Response, Snapshot, Team, Verdict, item_id

Owners = dict[int, tuple[str, str]]  # a row's key -> the name of its team and the id of its item

VALUES_AS_TEXT = Cast("values", TextField())  # parsing it with pydantic is quicker than the JSON field
# These tell whether measurements have changed. A run sets old ones aside before it adds any, and logs neither.
MEASUREMENT_COUNTS = {"all": Count("id"), "in_force": Count("id", filter=Q(current=True))}
VERDICT_DETAILS = ("reasons", "comment", "problem", "prompt", "raw_reply", "model", "settings")


@collection_paused()
def compute_results(challenge: Challenge, *, intervals: bool = True) -> Results:
    with read_challenge(challenge) as challenge:
        snapshot = gather_snapshot(challenge)
    return aggregate(challenge.protocol, snapshot, intervals=intervals)


@collection_paused()
@consistent_read()
def gather_snapshot(challenge: Challenge, *, audit: bool = False, details: bool = False) -> Snapshot:
    """By default, only what enters the scores.

    `audit` adds audit studies and the verdicts of every judge and repeat. `details` adds to that all superseded and
    excluded evidence, contents, prompts and raw replies.
    """
    snapshot = Snapshot(simulated=challenge.simulated)
    items = _gather_items(snapshot, challenge, details)
    current = _gather_responses(snapshot, challenge, items, details)
    answered = {team for team, _ in current.values()}
    snapshot.teams = [_team(team) for team in challenge.teams.select_related("submission") if team.name in answered]

    if audit or details:
        snapshot.verdicts = list(_every_verdict(challenge, current, items, details))
    else:
        snapshot.verdicts = list(_official_verdicts(challenge, current))
    studies = challenge.studies.all() if audit or details else challenge.studies.filter(purpose="official")
    for study in studies:
        snapshot.ratings += _every_rating(study, items) if details else _standing_ratings(study, current)
    snapshot.excluded_clips = sorted(current[key] for key in _excluded_responses(challenge) if key in current)

    measurements = judging.Measurement.objects.filter(response__team__challenge=challenge, response__current=True)
    rows = measurements.filter(current=True).values_list("response_id", "scorer", VALUES_AS_TEXT)
    snapshot.measurements = [
        Measurement(*current[key], scorer, from_json(text)) for key, scorer, text in rows if key in current
    ]
    snapshot.measurements.sort(key=lambda measurement: (measurement.team, measurement.item, measurement.scorer))
    return snapshot


def rater_names(challenge: Challenge) -> dict[int, str]:
    """What a snapshot calls each rater. Namesakes on two panels are told apart by their language."""
    raters = list(challenge.raters.values_list("id", "name", "language"))
    uses = Counter(name for _, name, _ in raters)
    return {key: name if uses[name] == 1 else f"{name} ({language})" for key, name, language in raters}


def _team(team: models.Team) -> Team:
    details: dict[str, Any] = {"architecture_level": team.architecture_level}
    if team.submission:
        details |= {field: getattr(team.submission, field) for field in ("hardware", "run_by", "version", "digest")}
    return Team(team.name, team.status, details)


def _gather_items(snapshot: Snapshot, challenge: Challenge, details: bool) -> dict[int, str]:
    ids = {}
    more = ("content", "audio", "digest") if details else ()
    for row in challenge.items.values("id", "language", "task", "key", "tags", "left_out", *more):
        ids[row["id"]] = name = item_id(row["language"], row["task"], row["key"])
        if row["left_out"]:
            snapshot.left_out[name] = row["left_out"]
        else:
            extra = {field: row[field] for field in more} or None
            snapshot.items.append(Item(name, row["language"], row["task"], row["key"], row["tags"], extra))
    snapshot.items.sort(key=lambda item: item.id)
    return ids


def _gather_responses(snapshot: Snapshot, challenge: Challenge, items: dict[int, str], details: bool) -> Owners:
    responses = models.Response.objects.filter(team__challenge=challenge, current=True).order_by()
    # Nearly every list of faults is empty, and comparing its text is much quicker than parsing it.
    rows = read_rows(responses.annotate(text=Cast("faults", TextField())), "id", "team__name", "item_id", "text")
    extras = {row.pop("id"): row for row in _response_details(responses)} if details else {}
    current = {}
    for key, team, item, faults in rows:
        current[key] = team, items[item]
        in_force = () if faults == "[]" else tuple(from_json(faults))
        snapshot.responses.append(Response(team, items[item], in_force, extras.get(key)))
    snapshot.responses.sort(key=lambda response: (response.team, response.item))
    return current


def _response_details(responses: QuerySet[models.Response]) -> list[dict[str, Any]]:
    return [dict(row) for row in responses.values("id", "content", "audio", "digest", "found_faults")]


def _official_verdicts(challenge: Challenge, current: Owners) -> Iterator[Verdict]:
    counting = counting_verdicts(challenge)
    for key, verdict in counting.items():
        if key in current:
            yield Verdict(*current[key], verdict.scores, verdict.judge, source=verdict.source)
    for key in _skipped(challenge):
        if key in current and key not in counting:
            yield Verdict(*current[key], {}, status=judging.Verdict.Status.SKIPPED.value)


def _skipped(challenge: Challenge) -> dict[int, int]:
    """The responses last found to need no verdict, each with the row that says so."""
    scoreless = judging.Verdict.objects.filter(response__team__challenge=challenge, repeat=0).exclude(status="scored")
    last = dict(scoreless.values_list("response_id", "id"))
    # One that was measured again since may have something to judge after all.
    skipped = set(settled_verdicts(challenge).filter(status="skipped").values_list("id", flat=True)) if last else ()
    return {response: key for response, key in last.items() if key in skipped}


def _every_verdict(challenge: Challenge, current: Owners, items: dict[int, str], details: bool) -> Iterator[Verdict]:
    official = _skipped(challenge) | {key: verdict.id for key, verdict in counting_verdicts(challenge).items()}
    in_force, withdrawals = {verdict.id for verdict in verdicts_in_force(challenge)}, _withdrawals(challenge)
    verdicts = judging.Verdict.objects.filter(response__team__challenge=challenge)
    fields = ["id", "response_id", "response__team__name", "response__item_id", "judge__name"]
    fields += ["scores", "repeat", "source", "status", "reply_length"]
    more = [*VERDICT_DETAILS, "created_at", "author__name", "author__username", "response__digest"] if details else []
    for row in verdicts.values(*fields, *more):
        replaced = row["response_id"] not in current
        if replaced and not details:
            continue
        outdated = row["status"] == judging.Verdict.Status.SCORED and row["id"] not in in_force
        statuses = {"replaced": replaced, "withdrawn": row["id"] in withdrawals, "outdated": outdated}
        extra = _details(row, VERDICT_DETAILS, "created_at", "response__digest") if details else None
        if extra and row["id"] in withdrawals:
            extra["withdrawal"] = withdrawals[row["id"]]
        yield Verdict(
            team=row["response__team__name"],
            item=items[row["response__item_id"]],
            scores=row["scores"],
            judge=row["judge__name"] or "",
            repeat=row["repeat"],
            source=row["source"],
            official=not replaced and official.get(row["response_id"]) == row["id"],
            status=next((status for status, applies in statuses.items() if applies), row["status"]),
            length=row["reply_length"],
            details=extra,
        )


def _withdrawals(challenge: Challenge) -> dict[int, dict[str, str]]:
    rows = judging.Withdrawal.objects.filter(verdict__response__team__challenge=challenge).select_related("author")
    return {
        row.verdict_id: {
            "reason": row.reason,
            "author": str(row.author or ""),
            "time": row.created_at.isoformat(timespec="seconds"),
        }
        for row in rows
    }


def _excluded_responses(challenge: Challenge) -> list[int]:
    clips = annotation.Clip.objects.filter(study__challenge=challenge, study__purpose="official")
    excluded = clips.filter(kind=annotation.Kind.REAL, state=annotation.Clip.State.EXCLUDED)
    return list(excluded.values_list("response", flat=True))


def _standing_ratings(study: annotation.Study, current: Owners) -> list[Rating]:
    clips = {
        key: current[response]
        for key, response in read_rows(study.clips.all(), "id", "response_id")
        if response in current
    }
    raters, name, purpose = rater_names(study.challenge), study.name, study.purpose
    return [
        Rating(clip[0], clip[1], dimension, score, raters[rater], name, purpose)
        for clip_id, rater, dimension, score in _counting_scores(study)
        if (clip := clips.get(clip_id))
    ]


def _counting_scores(study: annotation.Study) -> Iterator[tuple[int, int, str, Any]]:
    """Clip id, rater id, dimension and score, in the order of recording."""
    parts = []
    for dimension in study_dimensions(study):
        numbers, columns = read_scores(counting_ratings(study), dimension, "id", "clip", "rater")
        scores = np.take(dimension.values, numbers.astype(int)) if dimension.is_labels else numbers
        parts.append((*columns, np.array([dimension.key], dtype=object).repeat(len(scores)), scores.astype(object)))
    if parts:
        keys, *others = map(np.concatenate, zip(*parts, strict=True))
        order = np.argsort(keys)
        yield from zip(*(column[order].tolist() for column in others), strict=True)


def _every_rating(study: annotation.Study, items: dict[int, str]) -> Iterator[Rating]:
    fields = ["clip_id", "clip__team__name", "clip__item_id", "clip__state", "rater_id", "rater__state", "current"]
    fields += ["clip__response__current", "clip__response__digest", "dimension", "score", "label", "kind"]
    fields += ["rated_at", "source", "reason", "author__name", "author__username"]
    rows = list(study.ratings.order_by("id").values(*fields))
    raters = rater_names(study.challenge)
    exclusions = {
        (exclusion.rater_id, exclusion.clip_id): {
            "reason": exclusion.reason,
            "author": str(exclusion.author or ""),
            "time": exclusion.created_at.isoformat(),
        }
        for exclusion in study.challenge.exclusions.filter(lifted_at=None).select_related("author")
    }
    for row in rows:
        details = _details(row, ("source", "reason"), "rated_at", "clip__response__digest")
        details["exclusion"] = exclusions.get((row["rater_id"], None)) or exclusions.get((None, row["clip_id"]))
        yield Rating(
            team=row["clip__team__name"],
            item=items[row["clip__item_id"]],
            dimension=row["dimension"],
            score=row["label"] or row["score"],
            rater=raters[row["rater_id"]],
            study=study.name,
            purpose=study.purpose,
            kind=row["kind"],
            excluded=_why_excluded(row),
            details=details,
        )


def _why_excluded(row: dict[str, Any]) -> str:
    reasons = {
        "superseded": not row["current"],
        "rater excluded": row["rater__state"] == annotation.Rater.State.EXCLUDED,
        "clip excluded": row["clip__state"] == annotation.Clip.State.EXCLUDED,
        "reply replaced": not row["clip__response__current"],
        "clip retired": row["clip__state"] == annotation.Clip.State.RETIRED,
    }
    return next((reason for reason, applies in reasons.items() if applies), "")


def _details(row: dict[str, Any], fields: tuple[str, ...], time: str, response: str) -> dict[str, Any]:
    author = row["author__name"] or row["author__username"] or ""
    return {**{f: row[f] for f in fields}, "author": author, "time": row[time].isoformat(), "response": row[response]}
