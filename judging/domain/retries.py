"""What follows a failed request in a run: another try, a wait for all requests, or a stop."""

from datetime import timedelta

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from challenge.common.problems import Message
from challenge.jobs.queue import Retry, StopRun
from challenge.models import Job
from judging.llm.client import JudgeError, Misconfigured, NeedsAudio, Throttled, Unavailable, Unreachable
from judging.models import Judge, Verdict

TRIES_TO_CONNECT = 4
FEWEST_FAILURES_OF_AN_OUTAGE = 10
THROTTLED_SECONDS = 1.0  # where the server names no time
EXTRA_SECONDS_BY_TRY = (0, 3, 15, 60, 120)  # six tries outlast a limit that is counted by the minute


def retry_or_stop(job: Job, judge: Judge, error: JudgeError) -> None:
    """Raises Retry or StopRun. Returns if this reply is to stay unscored while the run goes on."""
    out_of_reach = isinstance(error, Unreachable)
    if isinstance(error, Misconfigured) or (out_of_reach and (job.is_last_attempt or _tried_to_connect(job))):
        raise stop_for(judge, error.message) from None
    if isinstance(error, NeedsAudio) and not judge.takes_audio:  # None of its requests has audio.
        raise stop_for(judge, error.message) from None
    if not isinstance(error, Unavailable):
        return
    outage = out_of_reach or _is_outage(job, judge)
    if job.is_last_attempt:
        if not outage:
            return
        message = Message(
            "It fails on one reply after another. Mend it, then resume the run. The last failure: %(problem)s",
            problem=error.message,
        )
        raise stop_for(judge, message) from None
    if isinstance(error, Throttled):
        raise _make_way(job, error) from None
    # While the pool is held, the same few replies are tried again, and the first to run out of tries stops the run.
    raise Retry(error.message, error.retry_after, whole_pool=outage or error.retry_after is not None) from None


def _tried_to_connect(job: Job) -> bool:
    return job.attempts + 1 >= TRIES_TO_CONNECT


def _is_outage(job: Job, judge: Judge) -> bool:
    """Whether the judge has scored none of the replies that it was last asked about. Jobs start in order of id."""
    # Failures come back sooner than verdicts, so fewer than are in flight together would prove nothing.
    enough = max(FEWEST_FAILURES_OF_AN_OUTAGE, judge.concurrency)
    fresh = Verdict.objects.filter(job=OuterRef("pk"), status=Verdict.Status.SCORED, cached=False)
    jobs = Job.objects.filter(run=job.run_id, pool=job.pool).annotate(scored=Exists(fresh))
    asked = jobs.filter(Q(attempts__gt=0) | Q(scored=True)).order_by("-id")
    scored = list(asked.values_list("scored", flat=True)[:enough])
    return len(scored) == enough and not any(scored)


def _make_way(job: Job, error: Throttled) -> Retry:
    """All requests wait, and this one longer, so that a burst of refusals is spread over many replies' tries."""
    seconds = THROTTLED_SECONDS if error.retry_after is None else error.retry_after
    until = timezone.now() + timedelta(seconds=seconds)
    Job.objects.filter(state=Job.State.PENDING, pool=job.pool, due_at__lt=until).update(due_at=until)
    return Retry(error.message, seconds + EXTRA_SECONDS_BY_TRY[: job.attempts + 1][-1])


def stop_for(judge: Judge, problem: Message) -> StopRun:
    return StopRun(Message("%(judge)s: %(problem)s", judge=judge.name, problem=problem))
