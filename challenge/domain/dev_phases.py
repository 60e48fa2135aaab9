"""The rules of a dev phase: the day's quota, the budget of judge calls, what is scored and what is shown."""

from collections.abc import Hashable, Iterator
from datetime import datetime, time
from functools import lru_cache
from zoneinfo import ZoneInfo

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from challenge.accounts.events import sharing_people
from challenge.common.problems import InputError, Message
from challenge.common.text import digest_of
from challenge.jobs.runs import default_stages, resume_run, start_run
from challenge.models import Challenge, DevPhase, DevUpload, Item, JudgeSpending, Response, Run, Submission, Team, User
from challenge.models.log import log_action
from challenge.storage.consistency import lock
from challenge.storage.revisions import read_revisions

MOST_DAILY_UPLOADS = 100
MOST_JUDGE_CALLS = 10_000_000
UPLOAD_OPTION = "submission"  # in the options of a run that scores one upload


def dev_phase_of(challenge: Challenge) -> DevPhase | None:
    return DevPhase.objects.filter(challenge=challenge).first()


def is_dev_phase(challenge: Challenge) -> bool:
    return dev_phase_of(challenge) is not None


def set_dev_phase(challenge: Challenge, daily_uploads: int, judge_calls: int | None, actor: User | None = None) -> None:
    """Of the packages that came earlier, only the baseline's is scored and shown."""
    if challenge.protocol.side_by_side or all(each.scored_by == "raters" for each in challenge.protocol.dimensions):
        raise InputError("Only raters score under this protocol, so a dev phase would have nothing to show.")
    if not 1 <= daily_uploads <= MOST_DAILY_UPLOADS or not 0 <= (judge_calls or 0) <= MOST_JUDGE_CALLS:
        raise InputError(
            "A team can be given from 1 to %(uploads)s uploads a day, and at most %(calls)s judge calls.",
            uploads=MOST_DAILY_UPLOADS,
            calls=MOST_JUDGE_CALLS,
        )
    rules = {"daily_uploads": daily_uploads, "judge_calls": judge_calls}
    with transaction.atomic():
        lock(challenge)
        if DevPhase.objects.filter(challenge=challenge, **rules).exists():
            return
        DevPhase.objects.update_or_create(challenge=challenge, defaults=rules)
        message = Message(
            "Set the dev phase. Uploads a day: %(uploads)s. Judge calls for each team: %(calls)s.",
            uploads=daily_uploads,
            calls="∞" if judge_calls is None else judge_calls,
        )
        log_action(challenge, actor, "challenge.dev_phase", message)
        baselines = challenge.teams.filter(status=Team.Status.BASELINE).values("submission")
        for submission in Submission.objects.filter(pk__in=baselines, dev_upload=None):
            score_upload(submission)


def end_dev_phase(challenge: Challenge, actor: User | None = None) -> None:
    """The teams' histories and choices are kept, and come back if it is set again."""
    with transaction.atomic():
        if DevPhase.objects.filter(challenge=challenge).delete()[0]:
            log_action(challenge, actor, "challenge.dev_phase", Message("Switched the dev phase off."))


def start_of_day(challenge: Challenge) -> datetime:
    zone = ZoneInfo(challenge.deadline_zone)
    return datetime.combine(timezone.now().astimezone(zone).date(), time.min, zone)


def score_upload(submission: Submission) -> None:
    """Gives an accepted package a run of its own, which a later upload neither restarts nor displaces."""
    challenge = submission.team.challenge
    if is_dev_phase(challenge):
        run = challenge.runs.create(stages=default_stages(challenge), options={UPLOAD_OPTION: submission.pk})
        DevUpload.objects.create(team=submission.team, submission=submission, run=run)


def score_open_uploads(challenge: Challenge, actor: User | None = None) -> Run:
    """After a judge was mended or the budget raised. Stopped runs hold their jobs, so they must go on too."""
    for run in challenge.runs.filter(state=Run.State.STOPPED, options__has_key=UPLOAD_OPTION):
        resume_run(run, actor)
    return start_run(challenge, actor)


def responses_to_score(challenge: Challenge, run: Run | None = None) -> QuerySet[Response]:
    """Those that count, and in a dev phase those of every upload. The run of one upload takes only its own."""
    responses = Response.objects.filter(team__challenge=challenge).exclude(team__status__in=Team.OUT)
    if run and UPLOAD_OPTION in run.options:
        return responses_of_upload(challenge, run.options[UPLOAD_OPTION]).exclude(team__status__in=Team.OUT)
    if not is_dev_phase(challenge):
        return responses.filter(current=True)
    uploaded = responses.filter(submissions__dev_upload__isnull=False, item__left_out__isnull=True)
    uploaded = uploaded.filter(team__submission__isnull=False)  # A team that is out has none that counts.
    return responses.filter(Q(current=True) | Q(pk__in=uploaded.values("pk")))


def responses_of_upload(challenge: Challenge, submission_id: int) -> QuerySet[Response]:
    responses = Response.objects.filter(team__challenge=challenge, submissions=submission_id)
    return responses.filter(item__left_out__isnull=True).exclude(item__digest__in=items_in_test_phases(challenge))


def open_test_phases(challenge: Challenge) -> QuerySet[Challenge]:
    """Those of its track that are not held back. A team enters a whole track, so the dev phase's get their inputs."""
    return _test_phases(challenge).filter(track=challenge.track, held_back=False)


def _test_phases(challenge: Challenge) -> QuerySet[Challenge]:
    others = sharing_people(challenge).exclude(pk=challenge.pk)
    return others.exclude(pk__in=DevPhase.objects.values("challenge"))


def items_in_test_phases(challenge: Challenge) -> frozenset[str]:
    """The digests of its items that a test phase of its event has too, under whatever name or label."""
    if challenge.event_id is None:
        return frozenset()
    own, *others = ((each.pk, read_revisions(each, [0])[0]) for each in [challenge, *_test_phases(challenge)])
    return _shared_items(own, tuple(others)) if others else frozenset()


@lru_cache(maxsize=16)
def _shared_items(own: tuple[int, Hashable], tests: tuple[tuple[int, Hashable], ...]) -> frozenset[str]:
    """Each challenge comes with its revision, so that new or corrected items are compared anew."""
    secret = {inputs for _, inputs in _inputs(Item.objects.filter(challenge__in=[key for key, _ in tests]))}
    return frozenset(digest for digest, inputs in _inputs(Item.objects.filter(challenge=own[0])) if inputs in secret)


def _inputs(items: QuerySet[Item]) -> Iterator[tuple[str, str]]:
    """Each item's digest, with one of its recordings alone, or of its text where it has none."""
    for digest, audio, content in items.values_list("digest", "audio", "content").iterator():
        yield digest, digest_of(sorted(each["sha256"] for each in audio.values()) or content)


def describe_shared_items(challenge: Challenge) -> Message | None:
    if not is_dev_phase(challenge) or not (shared := items_in_test_phases(challenge)):
        return None
    return Message(
        "Items that a test phase of this event has too: %(count)s. They are left out of the dev phase's scores, but "
        "teams get them with the inputs, and a release's feedback would show their labels.",
        count=len(shared),
    )


def judge_calls_used(team: Team) -> int:
    return JudgeSpending.objects.filter(team=team).values_list("calls", flat=True).first() or 0


def charge_judge_call(team: Team) -> bool:
    """Returns False if the budget is used up. One statement checks and counts, so it holds over all workers."""
    phase = dev_phase_of(team.challenge)
    JudgeSpending.objects.get_or_create(team=team)
    spending = JudgeSpending.objects.filter(team=team)
    if phase and phase.judge_calls is not None:
        spending = spending.filter(calls__lt=phase.judge_calls)
    return bool(spending.update(calls=F("calls") + 1))


def refund_judge_call(team: Team) -> None:
    JudgeSpending.objects.filter(team=team, calls__gt=0).update(calls=F("calls") - 1)


def show_upload(team: Team, submission_id: int | None, actor: User | None = None) -> None:
    """Puts one of the team's uploads on the live leaderboard, or with None takes the team off it."""
    with transaction.atomic():
        lock(team)
        upload = team.dev_uploads.filter(submission=submission_id or 0).select_related("submission").first()
        if not is_dev_phase(team.challenge) or (submission_id is not None and upload is None):
            raise InputError("Choose one of your team's accepted uploads in a dev phase.")
        if upload and upload.submission.late:
            raise InputError("An upload that came after the deadline cannot go on the live leaderboard.")
        if upload == team.dev_uploads.filter(shown=True).first():
            return
        team.dev_uploads.filter(shown=True).update(shown=False)
        message = Message("Took %(team)s off the live leaderboard.", team=team.name)
        if upload:
            team.dev_uploads.filter(pk=upload.pk).update(shown=True)
            about = {"version": upload.submission.version, "team": team.name}
            message = Message("Put version %(version)s of %(team)s on the live leaderboard.", **about)
        log_action(team.challenge, actor, "submission.shown", message)
