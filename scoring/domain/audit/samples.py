"""Putting people on clips that the judge has scored. Their ratings enter no score."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random

from django.db import transaction
from django.urls import reverse

from annotation.domain.studies import create_audit_study
from annotation.models import Clip, Kind, Study
from challenge.common.problems import InputError, Message
from challenge.models import Challenge, Response, User
from challenge.models.log import log_action
from challenge.protocol import Dimension, Protocol
from challenge.storage.consistency import lock
from judging.domain.verdicts import counting_verdicts
from scoring.maths.calibration.sample import Candidate, draw_stratified

CLIPS_PER_TEAM = 40


def auditable_dimensions(protocol: Protocol) -> list[Dimension]:
    """Judged dimensions of tasks that raters know already come first: in Track I, text empathy."""
    rated_tasks = {task for dimension in protocol.dimensions_of(scored_by="raters") for task in dimension.tasks}
    judged = protocol.dimensions_of(scored_by="judge")
    return sorted(judged, key=lambda dimension: rated_tasks.isdisjoint(dimension.tasks))


def draw_audit_study(
    challenge: Challenge,
    dimensions: Sequence[str],
    clips_per_team: int = CLIPS_PER_TEAM,
    ratings_per_clip: int = 3,
    seed: int | None = None,
    by: User | None = None,
) -> Study:
    """A draft study. Each dimension gets `clips_per_team`; those of one task share their clips."""
    known = {dimension.key: dimension for dimension in auditable_dimensions(challenge.protocol)}
    if not dimensions or not set(dimensions) <= set(known):
        raise InputError("Choose among the judged dimensions: %(dimensions)s.", dimensions=", ".join(known))
    if clips_per_team < 1 or ratings_per_clip < 1:
        raise InputError("An audit needs at least one clip for each team, and one rating for each clip.")
    seed = Random().randrange(10**6) if seed is None else seed
    by_tasks: dict[frozenset[str], list[Dimension]] = defaultdict(list)
    for key in dict.fromkeys(dimensions):
        by_tasks[frozenset(known[key].tasks)].append(known[key])

    with transaction.atomic():
        lock(challenge)
        chosen = {
            key
            for group in by_tasks.values()
            for key in draw_stratified(_candidates(challenge, group), clips_per_team, seed)
        }
        if not chosen:
            raise InputError("No judged reply is left to audit. Run the judge or import verdicts first.")
        number = challenge.studies.filter(purpose=Study.Purpose.AUDIT).count() + 1
        name = f"Judge audit {number}"
        responses = Response.objects.filter(pk__in=chosen).only("pk")
        study = create_audit_study(challenge, name, list(dict.fromkeys(dimensions)), responses, ratings_per_clip)
        message = Message(
            "Drew %(count)s clips for %(study)s with seed %(seed)s.", count=len(chosen), study=study.title, seed=seed
        )
        log_action(challenge, by, "audit.drawn", message, link=reverse("study", args=[challenge.slug, study.pk]))
    return study


def _candidates(challenge: Challenge, dimensions: list[Dimension]) -> list[Candidate]:
    """Judged replies that no earlier sample has asked about these dimensions."""
    keys = {dimension.key for dimension in dimensions}
    audited = Clip.objects.filter(study__challenge=challenge, study__purpose=Study.Purpose.AUDIT, kind=Kind.REAL)
    taken = {response for response, asked in audited.values_list("response_id", "dimensions") if keys <= set(asked)}
    counting = counting_verdicts(challenge, overrulings=False)
    responses = Response.objects.filter(team__challenge=challenge, current=True, item__task__in=dimensions[0].tasks)
    rows = responses.values_list("id", "team__name", "item__language", "item__task", "faults")
    return [
        Candidate(key, team, language, task, tuple(counting[key].scores[dimension.key] for dimension in dimensions))
        for key, team, language, task, faults in rows
        if key not in taken
        and key in counting
        and keys <= set(counting[key].scores)
        and not any(dimension.is_penalised(faults) for dimension in dimensions)
    ]
