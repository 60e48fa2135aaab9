"""Converting audio in the worker before raters ask for it.

A short sound that is not ready in time is converted on first use. For a long one, the rater waits for the worker.
"""

from collections.abc import Iterable
from contextlib import suppress

from django.core.files.storage import default_storage
from django.db.models import QuerySet

from annotation.domain.blinding.cards import present_clip, reply_sound
from annotation.domain.blinding.sounds import Sound
from annotation.models import Clip, Kind, Study
from challenge.jobs.queue import JobSpec, enqueue, enqueue_many
from challenge.models import Job
from challenge.storage.audio import open_audio
from challenge.storage.files import DamagedFile
from challenge.storage.renditions import open_rendition

JOB_KIND = "prepare-audio"
CLIP_JOB_KIND = "prepare-clip"  # It has a pool of its own, so that it does not wait for the whole study's audio.
CLIPS_PER_JOB = 100
LONG_SECONDS = 60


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
        _convert([card.reply_sound, *(side.sound for side in card.sides), *spoken[-1:]])


def queue_check_audio(study: Study, check: Clip) -> None:
    """A gold clip or trap is made as it is handed out, which is one clip before it is heard."""
    sound = reply_sound(study, check)
    if sound and sound.seconds > LONG_SECONDS:
        _queue_clip(study, check)


def request_sound(study: Study, clip: Clip, sound: Sound) -> bool:
    """Whether the sound can be served now. If not, the worker is asked for it. Real clips and checks are alike here."""
    if sound.seconds <= LONG_SECONDS:
        return True
    missing = [each for each in sound.beside or [sound.rendition] if not default_storage.exists(each.storage_name)]
    if missing and not clips_in_preparation(study).filter(key=str(clip.pk)).exists():
        for sha256 in {source for each in missing for source in each.sources}:
            open_audio(sha256).close()  # Raises DamagedFile, where the rater would wait in vain.
        _queue_clip(study, clip)
    return not missing


def clips_in_preparation(study: Study) -> QuerySet[Job]:
    return Job.objects.filter(kind=CLIP_JOB_KIND, state__in=Job.UNFINISHED, payload__study=study.pk)


def prepare_clip(job: Job) -> None:
    for clip in Clip.objects.filter(pk=job.payload["clip"]):
        card = present_clip(clip.study, clip, names=())
        _convert([card.reply_sound, *(each.sound for each in card.sides), *(turn.sound for turn in card.turns)])


def _queue_clip(study: Study, clip: Clip) -> None:
    payload = {"study": study.pk, "clip": clip.pk}
    spec = JobSpec(CLIP_JOB_KIND, str(clip.pk), payload, pool=CLIP_JOB_KIND, pool_limit=1, max_attempts=2)
    enqueue(spec, study.challenge)


def _convert(sounds: Iterable[Sound | None]) -> None:
    for sound in filter(None, sounds):
        with suppress(DamagedFile):  # It costs only its own clip, which raters can report.
            open_rendition(sound.rendition).close()
