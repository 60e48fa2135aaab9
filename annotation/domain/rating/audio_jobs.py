"""Converting audio in the worker before raters ask for it. What is not ready in time is converted on first use."""

from collections.abc import Iterable
from contextlib import suppress

from annotation.domain.blinding.cards import present_clip
from annotation.models import Clip, Kind, Study
from challenge.jobs.queue import JobSpec, enqueue_many
from challenge.models import Job
from challenge.storage.files import DamagedFile
from challenge.storage.renditions import open_rendition

JOB_KIND = "prepare-audio"
CLIPS_PER_JOB = 100


def queue_audio(study: Study, clips: Iterable[Clip] | None = None) -> None:
    """Queues the conversion of an open study's clips, in the order of handing out. One job runs at a time."""
    if study.state != Study.State.OPEN:
        return
    if clips is None:
        clips = study.clips.filter(kind=Kind.REAL, state=Clip.State.ACTIVE).only("study", "position")
    ids = [clip.pk for clip in sorted(clips, key=lambda clip: clip.position)]
    batches = [ids[start : start + CLIPS_PER_JOB] for start in range(0, len(ids), CLIPS_PER_JOB)]
    specs = [
        JobSpec(JOB_KIND, f"{batch[0]}-{batch[-1]}", {"clips": batch}, pool=JOB_KIND, pool_limit=1, max_attempts=2)
        for batch in batches
    ]
    enqueue_many(specs, study.challenge)


def prepare_audio(job: Job) -> None:
    """Converts what the page fetches ahead: the reply, and the user's last turn."""
    wanted = Clip.objects.filter(pk__in=job.payload["clips"], state=Clip.State.ACTIVE)
    clips = wanted.exclude(study__state=Study.State.CLOSED).select_related("item", "response").order_by("position")
    for clip in clips.prefetch_related("study__challenge"):
        card = present_clip(clip.study, clip, names=())
        spoken = [turn.sound for turn in card.turns if turn.sound]
        for sound in filter(None, [card.reply_sound, *(side.sound for side in card.sides), *spoken[-1:]]):
            with suppress(DamagedFile):  # It costs only its own clip, which raters can report.
                open_rendition(sound.rendition).close()
