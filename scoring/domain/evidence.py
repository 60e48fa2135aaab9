"""The one path from the database to a snapshot. The number of queries does not depend on the challenge's size.

What counts is always gathered by the same functions. Audits and releases then add the evidence that does not count.
"""

from collections import Counter
from collections.abc import Iterator
from operator import attrgetter
from pathlib import PurePosixPath
from typing import Any

import numpy as np
from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast
from pydantic_core import from_json

from annotation import models as annotation
from annotation.domain.ratings import counting_ratings, read_scores
from annotation.domain.studies import study_dimensions
from challenge import models
from challenge.domain.errata import describe_erratum, errata_of
from challenge.models import Challenge
from challenge.storage.bulk import read_rows
from challenge.storage.consistency import consistent_read, read_challenge
from judging import models as judging
from judging.domain.verdicts import counting_verdicts, settled_verdicts, verdicts_in_force
from scoring.aggregators.base import aggregate
from scoring.aggregators.memory import collection_paused
from scoring.aggregators.results import Results
from scoring.aggregators.snapshot import (
    Departure,
    Item,
    Measurement,
    Rating,
    Response,
    Snapshot,
    Team,
    Verdict,
    item_id,
)
from scoring.domain.comparison_evidence import gather_comparisons

Owners = dict[int, tuple[str, str]]  # by a response's key, the name of its team and the id of its item
Responses = QuerySet[models.Response]

VERDICT_DETAILS = ("reasons", "comment", "problem", "prompt", "raw_reply", "model", "settings")


@collection_paused()
def compute_results(challenge: Challenge, *, intervals: bool = True) -> Results:
    with read_challenge(challenge) as challenge:
        snapshot = gather_snapshot(challenge)
    return aggregate(challenge.protocol, snapshot, intervals=intervals)


@collection_paused()
@consistent_read()
def gather_snapshot(
    challenge: Challenge,
    *,
    audit: bool = False,
    details: bool = False,
    responses: Responses | None = None,
    restored: annotation.Rater | None = None,
    ratings: bool = True,
) -> Snapshot:
    """By default, only what enters the scores.

    `audit` adds audit studies and the verdicts of every judge and repeat. `details` adds to that all superseded and
    excluded evidence, contents, prompts and raw replies. Without either, `responses` may name the ones to gather in
    place of all current ones, at most one for each team and item. `restored` counts a rater who is excluded. Without
    `ratings`, they and the excluded clips are left to the caller.
    """
    narrowed = responses is not None
    if responses is None:
        responses = models.Response.objects.filter(team__challenge=challenge, current=True)
    snapshot = Snapshot(simulated=challenge.simulated)
    items = _gather_items(snapshot, challenge, details)
    owners = _gather_responses(snapshot, responses, items, details)
    answered = {team for team, _ in owners.values()}
    snapshot.teams = [_team(team) for team in challenge.teams.select_related("submission") if team.name in answered]
    snapshot.departures = _departures(challenge)
    if ratings:
        snapshot.excluded_clips = sorted(owners[key] for key in _excluded_responses(challenge) if key in owners)
    snapshot.measurements = _measurements(responses, owners)

    verdicts = _counting_verdicts(challenge, responses if narrowed else None, owners)
    if audit or details:
        snapshot.verdicts = list(_with_other_verdicts(challenge, verdicts, owners, items, details))
    else:
        snapshot.verdicts = list(verdicts.values())

    purposes = ["official", "audit"] if audit or details else ["official"]
    for study in challenge.studies.filter(purpose__in=purposes if ratings else []):
        keys, found = _counting_ratings(study, responses if narrowed else None, owners, restored)
        if details:
            found = list(_with_other_ratings(study, dict(zip(keys, found, strict=True)), items))
        snapshot.ratings += found
    if details or challenge.protocol.side_by_side:
        snapshot.comparisons = gather_comparisons(challenge, rater_names(challenge), details=details, restored=restored)
    if details:
        _add_errata(snapshot, challenge)
    return snapshot


def gather_verdicts(challenge: Challenge, team: int) -> list[Verdict]:
    """The verdicts of a plain snapshot for one team, without reading its other evidence."""
    responses = models.Response.objects.filter(team=team, current=True)
    rows = read_rows(responses.order_by(), "id", "team__name", "item__language", "item__task", "item__key")
    owners = {key: (name, item_id(language, task, item)) for key, name, language, task, item in rows}
    return list(_counting_verdicts(challenge, responses, owners).values())


def _add_errata(snapshot: Snapshot, challenge: Challenge) -> None:
    """A withdrawn item's evidence stays in the database, and only the withdrawal goes on record."""
    snapshot.errata = list(map(describe_erratum, errata_of(challenge)))
    snapshot.ratings = [each for each in snapshot.ratings if each.item not in snapshot.left_out]
    snapshot.verdicts = [each for each in snapshot.verdicts if each.item not in snapshot.left_out]
    for test in snapshot.comparisons:
        if not test.tie_break:  # A declared outcome stays whole, and says how many of its answers have lapsed.
            test.answers = [each for each in test.answers if each.item not in snapshot.left_out]


def rater_names(challenge: Challenge) -> dict[int, str]:
    """What a snapshot calls each rater. Namesakes on two panels are told apart by their language."""
    raters = list(challenge.raters.values_list("id", "name", "language"))
    uses = Counter(name for _, name, _ in raters)
    return {key: name if uses[name] == 1 else f"{name} ({language})" for key, name, language in raters}


def _team(team: models.Team) -> Team:
    details: dict[str, Any] = {"architecture_level": team.architecture_level}
    if team.submission:
        details |= {field: getattr(team.submission, field) for field in ("hardware", "run_by", "version", "digest")}
        if team.submission.drive:  # The key is absent otherwise, so that earlier content keeps its signature.
            details["drive"] = team.submission.drive
        if team.submission.image_digest:
            details["image_digest"] = team.submission.image_digest
        if team.submission.description and team.challenge.requires_description:
            details["description_sha256"] = PurePosixPath(str(team.submission.description)).name[:64]
    return Team(team.name, team.status, details)


def _departures(challenge: Challenge) -> list[Departure]:
    rows = models.Departure.objects.filter(team__challenge=challenge).select_related("team").order_by("team")
    return [Departure(row.team.name, row.team.status, "" if row.by_team else row.reason) for row in rows]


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


def _gather_responses(snapshot: Snapshot, responses: Responses, items: dict[int, str], details: bool) -> Owners:
    # Nearly every list of faults is empty, and comparing its text is much quicker than parsing it.
    with_text = responses.order_by().annotate(text=Cast("faults", TextField()))
    more = ("content", "audio", "digest", "found_faults")
    extras = {row["id"]: {f: row[f] for f in more} for row in responses.values("id", *more)} if details else {}
    owners = {}
    for key, team, item, faults in read_rows(with_text, "id", "team__name", "item_id", "text"):
        owners[key] = team, items[item]
        in_force = () if faults == "[]" else tuple(from_json(faults))
        snapshot.responses.append(Response(team, items[item], in_force, extras.get(key)))
    snapshot.responses.sort(key=attrgetter("team", "item"))
    return owners


def _excluded_responses(challenge: Challenge) -> list[int]:
    clips = annotation.Clip.objects.filter(study__challenge=challenge, study__purpose="official")
    excluded = clips.filter(kind=annotation.Kind.REAL, state=annotation.Clip.State.EXCLUDED)
    return list(excluded.values_list("response", flat=True))


def _measurements(responses: Responses, owners: Owners) -> list[Measurement]:
    current = judging.Measurement.objects.filter(response__in=responses, current=True)
    # Parsing the text with pydantic is quicker than the JSON field.
    rows = current.values_list("response_id", "scorer", Cast("values", TextField()))
    found = [Measurement(*owners[key], scorer, from_json(text)) for key, scorer, text in rows if key in owners]
    return sorted(found, key=lambda measurement: (measurement.team, measurement.item, measurement.scorer))


def _counting_verdicts(challenge: Challenge, responses: Responses | None, owners: Owners) -> dict[int, Verdict]:
    """By key, each response's verdict that counts, or else the one that says that it needs none."""
    counting = counting_verdicts(challenge, responses=responses)
    verdicts = {
        verdict.id: Verdict(owner[0], owner[1], verdict.scores, verdict.judge, 0, verdict.source)
        for response, verdict in counting.items()
        if (owner := owners.get(response))
    }
    for response, key in _skipped(challenge, responses).items():
        if response in owners and response not in counting:
            verdicts[key] = Verdict(*owners[response], {}, status=judging.Verdict.Status.SKIPPED.value)
    return verdicts


def _skipped(challenge: Challenge, responses: Responses | None) -> dict[int, int]:
    """The responses last found to need no verdict, each with the row that says so."""
    of_these = Q(response__team__challenge=challenge) if responses is None else Q(response__in=responses)
    scoreless = judging.Verdict.objects.filter(of_these, repeat=0).exclude(status="scored")
    last = dict(scoreless.values_list("response_id", "id"))
    # One that was measured again since may have something to judge after all.
    skipped = set(settled_verdicts(challenge).filter(status="skipped").values_list("id", flat=True)) if last else ()
    return {response: key for response, key in last.items() if key in skipped}


def _with_other_verdicts(
    challenge: Challenge, counting: dict[int, Verdict], owners: Owners, items: dict[int, str], details: bool
) -> Iterator[Verdict]:
    """Every verdict in the order of recording. Only those in `counting` are official."""
    in_force, withdrawals = {verdict.id for verdict in verdicts_in_force(challenge)}, _withdrawals(challenge)
    verdicts = judging.Verdict.objects.filter(response__team__challenge=challenge)
    fields = ["id", "response_id", "response__team__name", "response__item_id", "judge__name"]
    fields += ["scores", "repeat", "source", "status", "reply_length"]
    more = [*VERDICT_DETAILS, "created_at", "author__name", "author__username", "response__digest"] if details else []
    for row in verdicts.values(*fields, *more):
        replaced = row["response_id"] not in owners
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
            official=row["id"] in counting,
            status=next((status for status, applies in statuses.items() if applies), row["status"]),
            length=row["reply_length"],
            details=extra,
        )


def _withdrawals(challenge: Challenge) -> dict[int, dict[str, str]]:
    rows = judging.Withdrawal.objects.filter(verdict__response__team__challenge=challenge).select_related("author")
    return {row.verdict_id: _decision(row, "seconds") for row in rows}


def _counting_ratings(
    study: annotation.Study, responses: Responses | None, owners: Owners, restored: annotation.Rater | None
) -> tuple[list[int], list[Rating]]:
    """The keys and the ratings that count in this study, in the order of recording."""
    clips, ratings = study.clips.all(), counting_ratings(study, restored)
    if responses is not None:
        clips = clips.filter(response__in=responses)
        ratings = ratings.filter(clip__in=clips)
    clip_owners = {
        key: owners[response] for key, response in read_rows(clips, "id", "response_id") if response in owners
    }
    parts = []
    for dimension in study_dimensions(study):
        numbers, columns = read_scores(ratings, dimension, "id", "clip", "rater")
        scores = np.take(dimension.values, numbers.astype(int)) if dimension.is_labels else numbers
        parts.append((*columns, np.array([dimension.key], dtype=object).repeat(len(scores)), scores.astype(object)))
    if not parts:
        return [], []
    table = [np.concatenate(column) for column in zip(*parts, strict=True)]
    order = np.argsort(table[0])
    order = order[np.isin(table[1][order], list(clip_owners))]
    keys, *others = (column[order].tolist() for column in table)
    raters, name, purpose = rater_names(study.challenge), study.name, study.purpose
    return keys, [
        Rating(team, item, dimension, score, raters[rater], name, purpose)
        for clip, rater, dimension, score in zip(*others, strict=True)
        for team, item in [clip_owners[clip]]
    ]


def _with_other_ratings(
    study: annotation.Study, counting: dict[int, Rating], items: dict[int, str]
) -> Iterator[Rating]:
    """Every rating in the order of recording. A real one that is not in `counting` says why."""
    fields = ["id", "clip_id", "clip__team__name", "clip__item_id", "clip__state", "rater_id", "rater__state"]
    fields += ["current", "clip__response__current", "clip__response__digest", "dimension", "score", "label", "kind"]
    fields += ["rated_at", "source", "reason", "author__name", "author__username"]
    rows = list(study.ratings.order_by("id").values(*fields))
    raters = rater_names(study.challenge)
    in_force = study.challenge.exclusions.filter(lifted_at=None).select_related("author")
    exclusions = {(exclusion.rater_id, exclusion.clip_id): _decision(exclusion) for exclusion in in_force}
    for row in rows:
        rating = counting.get(row["id"]) or Rating(
            team=row["clip__team__name"],
            item=items[row["clip__item_id"]],
            dimension=row["dimension"],
            score=row["label"] or row["score"],
            rater=raters[row["rater_id"]],
            study=study.name,
            purpose=study.purpose,
            kind=row["kind"],
            excluded=_why_excluded(row),
        )
        rating.details = _details(row, ("source", "reason"), "rated_at", "clip__response__digest")
        rating.details["exclusion"] = exclusions.get((row["rater_id"], None)) or exclusions.get((None, row["clip_id"]))
        yield rating


def _why_excluded(row: dict[str, Any]) -> str:
    """For a rating that does not count. Its kind is reason enough, unless it is a real one."""
    reasons = {
        "superseded": not row["current"],
        "rater excluded": row["rater__state"] == annotation.Rater.State.EXCLUDED,
        "clip excluded": row["clip__state"] == annotation.Clip.State.EXCLUDED,
        "reply replaced": not row["clip__response__current"],
        "clip retired": row["clip__state"] == annotation.Clip.State.RETIRED,
        "dimension removed": row["kind"] == annotation.Kind.REAL,
    }
    return next((reason for reason, applies in reasons.items() if applies), "")


def _decision(row: judging.Withdrawal | annotation.Exclusion, precision: str = "auto") -> dict[str, str]:
    return {"reason": row.reason, "author": str(row.author or ""), "time": row.created_at.isoformat(timespec=precision)}


def _details(row: dict[str, Any], fields: tuple[str, ...], time: str, response: str) -> dict[str, Any]:
    author = row["author__name"] or row["author__username"] or ""
    return {**{f: row[f] for f in fields}, "author": author, "time": row[time].isoformat(), "response": row[response]}
