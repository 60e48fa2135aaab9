"""What follows a failed request to a judge or a transcriber: another try, a wait for all requests, or a stop."""

import time
from collections.abc import Callable
from typing import TypeVar

from django.db.models import Exists, OuterRef, Q

from challenge.common.problems import InputError, Message
from challenge.jobs.queue import Retry, StopRun, hold_pool
from challenge.models import Job
from challenge.services.http import Misconfigured, Rejected, ServiceError, Throttled, Unavailable, Unreachable
from challenge.services.retries import FEWEST_FAILURES_OF_AN_OUTAGE, TRIES_TO_CONNECT, failed_pause, throttled_pauses
from judging.llm.client import NeedsAudio
from judging.models import Judge, PairVerdict, Verdict

Answer = TypeVar("Answer")
TRIES_IN_PLACE = 3


def retry_now(request: Callable[[], Answer], longest_pause: float = 30) -> Answer:
    """Waits and asks again if the server is busy or its answer cannot be read. The last failure is raised."""
    for attempt in range(TRIES_IN_PLACE - 1):
        try:
            return request()
        except (Misconfigured, Rejected):
            raise
        except Unavailable as error:
            pause = failed_pause(error, attempt)
            if pause > longest_pause:
                raise
            time.sleep(pause)
        except InputError:
            continue
    return request()


def retry_later(job: Job, error: ServiceError, *, whole_pool: bool = False) -> None:
    """Raises Retry if the failure may pass and the job has tries left. Otherwise it returns."""
    if not isinstance(error, Unavailable) or job.is_last_attempt:
        return
    if isinstance(error, Throttled):
        for_all, for_this = throttled_pauses(error, job.attempts)
        hold_pool(job, for_all)
        raise Retry(error.message, for_this) from None
    raise Retry(error.message, error.retry_after, whole_pool=whole_pool or error.retry_after is not None) from None


def retry_or_stop(job: Job, judge: Judge, error: ServiceError) -> None:
    """For a verdict's job. Raises Retry or StopRun, or returns if this reply stays unscored while the run goes on."""
    out_of_reach = isinstance(error, Unreachable)
    if isinstance(error, Misconfigured) or (out_of_reach and job.attempts + 1 >= TRIES_TO_CONNECT):
        raise stop_for(judge, error.message) from None
    if isinstance(error, NeedsAudio) and not judge.takes_audio:  # None of its requests has audio.
        raise stop_for(judge, error.message) from None
    outage = out_of_reach or (isinstance(error, Unavailable) and _is_outage(job, judge))
    # While the pool is held, the same few replies are tried again, and the first to run out of tries stops the run.
    retry_later(job, error, whole_pool=outage)
    if out_of_reach:
        raise stop_for(judge, error.message) from None
    if outage:
        message = Message(
            "It fails on one reply after another. Mend it, then resume the run. The last failure: %(problem)s",
            problem=error.message,
        )
        raise stop_for(judge, message) from None


def _is_outage(job: Job, judge: Judge) -> bool:
    """Whether the judge has scored none of the replies that it was last asked about. Jobs start in order of id."""
    # Failures come back sooner than verdicts, so fewer than are in flight together would prove nothing.
    enough = max(FEWEST_FAILURES_OF_AN_OUTAGE, judge.concurrency)
    fresh = Q(job=OuterRef("pk"), status=Verdict.Status.SCORED, cached=False)
    answered = Exists(Verdict.objects.filter(fresh)) | Exists(PairVerdict.objects.filter(fresh))
    jobs = Job.objects.filter(run=job.run_id, pool=job.pool).annotate(scored=answered)
    asked = jobs.filter(Q(attempts__gt=0) | Q(scored=True)).order_by("-id")
    scored = list(asked.values_list("scored", flat=True)[:enough])
    return len(scored) == enough and not any(scored)


def stop_for(judge: Judge, problem: Message) -> StopRun:
    return StopRun(Message("%(judge)s: %(problem)s", judge=judge.name, problem=problem))
