"""Freezing a challenge: its evidence and figures at one moment become a `Release` row and a sealed archive."""

import secrets
from collections import Counter
from collections.abc import Callable
from datetime import datetime
from tempfile import TemporaryFile
from typing import Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from annotation.models import Exclusion
from challenge.common.problems import InputError, Message, Problem
from challenge.jobs.queue import JobSpec, enqueue, progress_reporter
from challenge.models import Challenge, Job, User
from challenge.models.log import log_action
from challenge.protocol.prompts import supplied_prompt_hashes
from challenge.storage.consistency import lock, read_challenge
from challenge.storage.files import is_intact
from judging.llm.prompts import list_prompts
from scoring.aggregators.base import latest_version
from scoring.aggregators.results import Results
from scoring.aggregators.snapshot import item_id
from scoring.domain.archive_schema import ABOUT, APPEALS, EXCLUSIONS, MODELS, PROMPTS, PROTOCOL
from scoring.domain.comparisons.formats import encode_comparisons
from scoring.domain.exports.feedback import list_feedback
from scoring.domain.exports.live_record import gather_record
from scoring.domain.exports.record import Record
from scoring.domain.releases.appeal_outcomes import describe_open_appeals, for_the_page, list_outcomes
from scoring.domain.releases.archive import compute_figures, open_record, sign, write_archive
from scoring.domain.releases.changes import take_fingerprint
from scoring.domain.releases.encoding import Files, encode, encode_evidence, encode_results
from scoring.domain.releases.freshness import describe_open_rating
from scoring.domain.releases.keys import describe_key_change, signing_key
from scoring.domain.releases.pseudonyms import Pseudonyms, pseudonym
from scoring.domain.releases.seals import public_key_of
from scoring.models.releases import Feedback, Release

JOB_KIND = "release"
STEPS = 4
MOST_LISTED = 5
DECLARED = ("image_digest", "description_sha256")


def freeze_release(
    challenge: Challenge,
    *,
    note: str = "",
    accept_unscored: str = "",
    by: User | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Release:
    """Refuses while anything is unscored, unless `accept_unscored` says why that is acceptable.

    If nothing has changed since the latest release, that release is returned, provided that it is sealed and whole.
    """
    # All that the release says is read here. Afterwards teams, raters and the protocol may change freely.
    with read_challenge(challenge) as challenge:
        moment = timezone.now()
        latest = challenge.releases.first()
        team_ids = dict(challenge.teams.values_list("name", "id"))
        pseudonyms = Pseudonyms(challenge)
        files = _gather_files(challenge, pseudonyms)
        if appeals := list_outcomes(challenge):
            files[APPEALS] = encode(appeals)
    on_progress(1, STEPS)
    record = open_record(files)  # read back, so that the figures come from the very bytes that `verify` will see
    record.archives_corrected = any(calibration.corrected for calibration in record.calibrations)
    files |= {name: encode(figures) for name, figures in compute_figures(record).items()}
    on_progress(2, STEPS)
    record.signature = sign(files, record)
    if latest and latest.signature == record.signature and latest.public_key and is_intact(str(latest.archive)):
        return latest
    unscored = record.results.unscored
    if unscored and not accept_unscored.strip():
        raise _refusal(record.results)
    on_progress(3, STEPS)
    key = signing_key()
    release = Release(
        challenge=challenge,
        number=latest.number + 1 if latest else 1,
        signature=record.signature,
        public_key=public_key_of(key),
        note=pseudonyms.mask(note.strip()),
        unscored=unscored,
        accepted_because=pseudonyms.mask(accept_unscored.strip()) if unscored else "",
        protocol_source=record.protocol_source,
        results=encode_results(record.results),
        comparisons=encode_comparisons(record.comparisons),
        appeals=for_the_page(appeals),
        declarations=_declarations(record),
        fingerprint=take_fingerprint(record),
        created_by=by,
        created_at=moment,
    )
    files[ABOUT] = encode(_about(release, latest) | {"aggregator_version": record.aggregator_version})
    _store_archive(release, files, key)
    try:
        _save(release, record, team_ids, latest)
    except InputError:
        default_storage.delete(str(release.archive))
        raise
    return release


def queue_release(challenge: Challenge, *, note: str = "", accept_unscored: str = "", by: User | None = None) -> Job:
    """The job's result is {"number": ..., "warnings": ...}."""
    payload = {"note": note, "accept_unscored": accept_unscored, "by": by and by.pk}
    return enqueue(JobSpec(JOB_KIND, str(challenge.pk), payload, max_attempts=2), challenge)


def run_release_job(job: Job) -> dict[str, Any]:
    assert job.challenge is not None
    latest = job.challenge.releases.first()
    release = freeze_release(
        job.challenge,
        note=job.payload["note"],
        accept_unscored=job.payload["accept_unscored"],
        by=User.objects.filter(pk=job.payload["by"]).first(),
        on_progress=progress_reporter(job),
    )
    warnings = [
        describe_key_change(latest, release),
        describe_open_rating(job.challenge),
        describe_open_appeals(job.challenge),
    ]
    return {"number": release.number, "warnings": [Problem("warning", each).to_json() for each in warnings if each]}


def _gather_files(challenge: Challenge, pseudonyms: Pseudonyms) -> Files:
    live = gather_record(challenge)
    pseudonyms.apply(live.snapshot)
    exclusions = challenge.exclusions.select_related("author", "lifted_by", "clip__team", "clip__item")
    prompts: dict[str, Any] = {
        "text": list_prompts(live.protocol),
        "with_audio": list_prompts(live.protocol, takes_audio=True),
    }
    if supplied := supplied_prompt_hashes(live.protocol):
        prompts["supplied_sha256"] = supplied
    return {
        ABOUT: encode({"challenge": challenge.name, "aggregator_version": latest_version(live.protocol)}),
        PROTOCOL: challenge.protocol_source.encode(),
        MODELS: encode(live.models),
        PROMPTS: encode(prompts),
        EXCLUSIONS: encode([_describe_exclusion(exclusion, pseudonyms) for exclusion in exclusions]),
        **encode_evidence(live.snapshot),
    }


def _declarations(record: Record) -> list[dict[str, str]]:
    return [
        {"team": team.name, **declared}
        for team in record.snapshot.teams
        if (declared := {key: team.details[key] for key in DECLARED if key in team.details})
    ]


def _describe_exclusion(exclusion: Exclusion, pseudonyms: Pseudonyms) -> dict[str, Any]:
    def act(reason: str, author: User | None, time: datetime) -> dict[str, str]:
        return {"reason": pseudonyms.mask(reason), "author": str(author or ""), "time": time.isoformat("T", "seconds")}

    clip = exclusion.clip
    return {
        "rater": pseudonym(exclusion.rater_id) if exclusion.rater_id else None,
        "team": clip.team.name if clip else None,
        "item": item_id(clip.item.language, clip.item.task, clip.item.key) if clip else None,
        **act(exclusion.reason, exclusion.author, exclusion.created_at),
        "lifted": exclusion.lifted_at and act(exclusion.lifted_reason, exclusion.lifted_by, exclusion.lifted_at),
    }


def _refusal(results: Results) -> InputError:
    counts: Counter[str] = Counter()
    for standing in results.standings:
        for outstanding in standing.outstanding:
            counts[f"{outstanding.dimension} ({outstanding.language})"] += outstanding.count
    listed = [name for name, _ in counts.most_common(MOST_LISTED)]
    return InputError(
        "Scores still outstanding: %(count)s, in %(listed)s. Finish them, or accept that and give a reason.",
        count=counts.total(),
        listed=", ".join([*listed, "…"] if len(counts) > MOST_LISTED else listed),
    )


def _about(release: Release, previous: Release | None) -> dict[str, Any]:
    return {
        "challenge": release.challenge.name,
        "number": release.number,
        "simulated": release.challenge.simulated,
        "note": release.note,
        "unscored": release.unscored,
        "accepted_because": release.accepted_because,
        "author": str(release.created_by or ""),
        "time": release.created_at.isoformat("T", "seconds"),
        "previous": previous and previous.signature,
        "software": f"humdial-eval {settings.HUMDIAL_VERSION}",
    }


def _store_archive(release: Release, files: Files, key: Ed25519PrivateKey) -> None:
    """The name is random, so that of two releases made at once neither overwrites the other's archive."""
    with TemporaryFile() as archive:
        write_archive(archive, files, release.signature, key)
        archive.seek(0)
        name = f"releases/{release.challenge.slug}/{release.number}-{secrets.token_hex(8)}.zip"
        release.archive = default_storage.save(name, File(archive))


def _save(release: Release, record: Record, team_ids: dict[str, int], previous: Release | None) -> None:
    challenge, by = release.challenge, release.created_by
    feedback = [
        Feedback(release=release, team_id=team_ids[name], team_name=name, items=items)
        for name, items in list_feedback(record).items()
    ]
    with transaction.atomic():
        # A stronger lock would stop every row that refers to the challenge, and deadlock with an import.
        lock(challenge)
        if challenge.releases.filter(number=release.number).exists():
            raise InputError("Another release was made at the same moment. Look at it, and try again if need be.")
        release.save()
        remaining = set(challenge.teams.values_list("id", flat=True))
        Feedback.objects.bulk_create(each for each in feedback if each.team_id in remaining)
        message = Message("Froze release %(number)s.", number=release.number)
        log_action(challenge, by, "release.frozen", message, release.note)
        if release.unscored:
            message = Message("Accepted %(count)s outstanding scores in a release.", count=release.unscored)
            log_action(challenge, by, "release.accepted", message, release.accepted_because)
        if warning := describe_key_change(previous, release):
            log_action(challenge, by, "release.key", warning)
