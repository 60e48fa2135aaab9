"""What a workload left in the database and the store, beside what its people were told. Django must be set up."""

import io
from collections import Counter
from functools import cache
from typing import Any

import numpy as np
import soundfile

from annotation.domain.rating.desk import scores_of
from annotation.models import Study
from authoring.domain.takes import TRANSCRIBE_JOB, open_take
from authoring.models import Take
from benchmarks.faults.workload import Workload
from challenge.models import Job, Run
from driving.models import Drive
from humdial.domain.damage import find_damage
from scoring.domain.comparisons.live import study_results
from scoring.domain.evidence import compute_results


def count_work(work: Workload) -> dict[str, int]:
    return {
        "requests that failed and were sent again": sum(len(each.failures) for each in [*work.raters, *work.actors]),
        "jobs taken over from a dead worker": Job.objects.filter(lost_leases__gt=0).count(),
        "jobs retried after a judge's fault": Job.objects.filter(attempts__gt=0).count(),
        "acknowledged scores": len(_promised(work, work.study)),
        "acknowledged side-by-side answers": len(_promised(work, work.comparison)),
        "acknowledged takes": sum(len(actor.acknowledged) for actor in work.actors),
        "driven dialogues": work.drive.total,
    }


def count_harm(work: Workload) -> dict[str, int]:
    """Each of these must be 0."""
    harm = {}
    for name, study in (("scores", work.study), ("answers", work.comparison)):
        promised, stored = _promised(work, study), _stored(study)
        harm[f"{name} lost"] = (promised - stored).total()
        harm[f"{name} doubled or unacknowledged"] = (stored - promised).total()
    sent = [take for actor in work.actors for take in actor.acknowledged]
    # A retake replaces the row before it, but each row that was ever stored has left a job.
    surplus = Job.objects.filter(kind=TRANSCRIBE_JOB).count() - len(sent)
    return harm | {
        "takes lost": max(-surplus, sum(not _is_kept(line, wav) for line, wav in dict(sent).items())),
        "takes doubled or unacknowledged": max(0, surplus),
        "takes with no transcript": Take.objects.filter(transcript=None).count(),
        "jobs that did not finish": Job.objects.exclude(state=Job.State.DONE).count(),
        "runs and drives that did not finish": sum(each.objects.exclude(state="done").count() for each in (Run, Drive)),
        "driven dialogues missing": work.challenge.items.count() - len(_driven(work)),
        "driven packages doubled": max(0, work.drive.team.submissions.count() - 1),
        "damaged files": len(find_damage()),
    }


def read_results(work: Workload) -> dict[str, Any]:
    """Intervals and order effects are left out, since they depend on who got which clip, and in which order."""
    scores = {
        (standing.team, key): (round(figure.value or 0, 9), figure.count, figure.outstanding)
        for standing in compute_results(work.challenge).standings
        for key, figure in standing.figures["overall"].items()
    }
    preferences = {
        group.language: (
            {(pair.first, pair.second): (pair.wins, pair.ties, pair.losses) for pair in group.figures.pairs},
            {system.system: round(system.strength or 0, 6) for system in group.figures.systems},
        )
        for group in study_results(work.comparison).groups
    }
    return {"scores": scores, "preferences": preferences, "driven replies": _driven(work)}


def _promised(work: Workload, study: Study) -> Counter[Any]:
    saved = (each for rater in work.raters if rater.study == study.pk for each in rater.acknowledged.items())
    return Counter((token, *score) for token, scores in saved for score in scores.items())


def _stored(study: Study) -> Counter[Any]:
    """One entry for each row, with the answer turned as it was shown."""
    shown = cache(scores_of)
    ratings = study.ratings.prefetch_related("assignment__clip__item", "assignment__study")
    return Counter((each.assignment.token, each.dimension, shown(each.assignment)[each.dimension]) for each in ratings)


def _is_kept(line: int, wav: bytes) -> bool:
    if (take := Take.objects.filter(line=line).first()) is None:
        return False
    with open_take(take) as file:
        return bool(np.allclose(soundfile.read(file)[0], soundfile.read(io.BytesIO(wav))[0], rtol=0, atol=1e-6))


def _driven(work: Workload) -> dict[Any, Any]:
    responses = work.drive.team.responses.filter(current=True).select_related("item")
    return {(each.item.language, each.item.task, each.item.key): (each.content, each.audio) for each in responses}
