"""Measuring a challenge's responses, and keeping the results as evidence."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from django.db import transaction
from django.db.models import Q

from challenge.common import environment, registry
from challenge.common.problems import InputError
from challenge.common.text import digest_of
from challenge.jobs.queue import release_connection
from challenge.models import Challenge, Response
from challenge.protocol import Task
from challenge.storage.audio import open_audio
from judging.maths.same_words import TRANSCRIPT_HASH
from judging.models import Measurement, SpeechAnalysis
from judging.scorers.base import Case, Scorer
from judging.scorers.offline import SHARES_FOLDER_CACHE, FolderCache
from judging.scorers.signals import Signals
from judging.speech.transcribers import Recording, Transcriber
from judging.speech.vad import DETECTOR


class StoredAnalyses:
    """The cache in the database. New entries wait for `save`, so that a response takes one commit.

    In an evaluation, the cache of `humdial measure` stands behind it and outlasts it.
    """

    def __init__(self) -> None:
        self._folder = FolderCache() if environment.flag(SHARES_FOLDER_CACHE) else None
        self._known: dict[str, list[Any] | None] = {}
        self._unsaved: list[SpeechAnalysis] = []

    def get(self, key: str) -> list[Any] | None:
        if key not in self._known:
            self._known[key] = SpeechAnalysis.objects.filter(key=key).values_list("rows", flat=True).first()
            if self._known[key] is None and self._folder and (rows := self._folder.get(key)) is not None:
                self._keep(key, rows)
            if self._known[key] is None:
                release_connection()  # long work follows, and there may be more cores than connections
        return self._known[key]

    def put(self, key: str, rows: list[Any]) -> None:
        if self._folder:
            self._folder.put(key, rows)
        self._keep(key, rows)

    def _keep(self, key: str, rows: list[Any]) -> None:
        if self._known.get(key) is not None:
            SpeechAnalysis.objects.filter(key=key).update(rows=rows)
        self._known[key] = rows
        self._unsaved.append(SpeechAnalysis(key=key, rows=rows))

    def save(self) -> None:
        SpeechAnalysis.objects.bulk_create(self._unsaved, ignore_conflicts=True)
        self._unsaved = []


def signature_of(scorer: str, task: Task) -> str:
    return f"v{registry.scorers[scorer].version} {DETECTOR} {_options_of(task)}"


def _options_of(task: Task) -> str:
    return f"options:{digest_of(task.options)[:12]}"


def retire_outdated(challenge: Challenge) -> None:
    """Takes measurements made under other task options out of force. A new scorer version alone retires none."""
    measurements = Measurement.objects.filter(response__team__challenge=challenge, current=True)
    for task in challenge.protocol.tasks:
        in_force = Q(scorer__in=task.scorers, signature__endswith=_options_of(task))
        measurements.filter(response__item__task=task.key).exclude(in_force).update(current=False)


def reopen_wrong_transcripts(challenge: Challenge, transcriber: Transcriber) -> None:
    """Makes the measurements due again that rest on a cached transcript which the transcriber disowns."""
    if not transcriber.url:
        return
    cached = SpeechAnalysis.objects.filter(key__endswith=f"/{transcriber.signature}").values_list("key", "rows")
    wrong = {key.partition("/")[0] for key, rows in cached.iterator() if not transcriber.may_reuse(rows)}
    measurements = Measurement.objects.filter(
        response__team__challenge=challenge, current=True, transcriber=transcriber.signature
    )
    recordings = measurements.values_list("pk", "response__audio", "response__item__audio") if wrong else []
    for pk, said, heard in recordings:
        if any(audio["sha256"] in wrong for audio in (heard | said).values()):
            Measurement.objects.filter(pk=pk).update(lacks_words=True)


def transcribe_ahead(
    due: Iterable[tuple[Response, Task, list[str]]], cache: StoredAnalyses, transcriber: Transcriber
) -> None:
    """Caches the transcripts that these scorers will ask for, as a local model is twice as quick with several."""
    by_language: dict[str, dict[str, Recording]] = defaultdict(dict)
    for response, task, scorers in due:
        case, signals = _open(response, task, cache, transcriber)
        roles = [role for name in scorers for role in registry.scorers[name].transcribed(case)]
        with suppress(InputError):  # Measuring meets it again, and names the response.
            by_language[case.language] |= signals.untranscribed(roles, transcriber)
    for language, recordings in by_language.items():
        for key, words in zip(recordings, transcriber.transcribe_all([*recordings.values()], language), strict=True):
            cache.put(key, words)


def _open(
    response: Response, task: Task, cache: StoredAnalyses, transcriber: Transcriber | None
) -> tuple[Case, Signals]:
    item = response.item
    case = Case(item.language, item.task, item.key, item.content, response.content, task.options, response.faults)
    return case, Signals(case, item.audio | response.audio, open_audio, cache, transcriber)


def measure_response(
    response: Response, task: Task, scorers: list[str], cache: StoredAnalyses, transcriber: Transcriber | None
) -> None:
    """Run these scorers, and let their measurements supersede any earlier ones."""
    case, signals = _open(response, task, cache, transcriber)
    measurements = []
    for name in scorers:
        scorer: Scorer = registry.scorers[name]
        signals.wanted_transcript = False
        measurement = Measurement(response=response, scorer=name, signature=signature_of(name, task))
        measurement.values = scorer.score(case, signals)
        if signals.wanted_transcript:
            measurement.transcriber = transcriber.signature if transcriber else ""
            measurement.lacks_words = transcriber is None
            if digest := signals.transcript_hash:
                measurement.values[TRANSCRIPT_HASH] = digest
        measurements.append(measurement)
    with transaction.atomic():
        cache.save()
        Measurement.objects.filter(response=response, scorer__in=scorers, current=True).update(current=False)
        # A conflict means that another worker has just stored the same.
        Measurement.objects.bulk_create(measurements, ignore_conflicts=True)
