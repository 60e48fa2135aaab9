"""Comparing each take with its line, by the site's transcriber."""

from authoring.assembly.scripts import BREAK_MARK
from authoring.domain.casting import current_takes
from authoring.domain.takes import TRANSCRIBE_JOB, open_take, queue_transcript
from authoring.models import Take
from challenge.audio.decoding import decode_audio
from challenge.common.names import fold
from challenge.common.problems import InputError
from challenge.models import Challenge, Job
from challenge.services.http import ServiceError
from judging.domain.retries import retry_later
from judging.domain.transcriber_choice import chosen_transcriber
from judging.maths.likeness import tokens_of
from judging.speech.resampling import resample
from judging.speech.transcribers import Transcriber
from judging.speech.vad import find_speech


def transcribe_take(job: Job) -> None:
    take = Take.objects.filter(pk=job.key).select_related("line__script").first()
    if take is None:  # It was replaced or withdrawn.
        return
    with open_take(take) as file:
        stored, rate = decode_audio(file)
    samples, language = resample(stored[:, 0], rate), take.line.script.language
    try:
        words = (chosen_transcriber() or Transcriber()).transcribe(samples, find_speech(samples), language)
    except ServiceError as error:
        retry_later(job, error, whole_pool=True)
        raise InputError.of(error.problems) from error
    transcript = ("" if language.startswith(("zh", "ja")) else " ").join(word.text for word in words)
    Take.objects.filter(pk=take.pk).update(transcript=transcript, error_rate=error_rate(take.text, transcript))


def error_rate(line: str, transcript: str) -> float:
    """The word error rate, or in Chinese the character error rate. Case and punctuation do not count."""
    written, heard = (tokens_of([fold(BREAK_MARK.sub(" ", text))]) for text in (line, transcript))
    costs = list(range(len(heard) + 1))
    for row, token in enumerate(written, 1):
        above, costs = costs, [row]
        for column, other in enumerate(heard):
            costs.append(min(above[column] + (token != other), above[column + 1] + 1, costs[-1] + 1))
    return costs[-1] / max(1, len(written))


def transcript_job(take: Take) -> Job | None:
    return Job.objects.filter(kind=TRANSCRIBE_JOB, key=str(take.pk)).order_by("pk").last()


def transcribe_again(challenge: Challenge) -> None:
    """For when the transcriber has been mended."""
    for take_id in current_takes(challenge).filter(transcript=None).values_list("pk", flat=True):
        queue_transcript(challenge, take_id)
