"""Drafting: one job for each script that the plan wants and the challenge lacks."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count, zip_longest

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from authoring.assembly.rules import require_assemblable
from authoring.assembly.scripts import ScriptData
from authoring.domain.plans import Group, groups_of, material_of, plan_of
from authoring.domain.scripts import add_scripts, faults_of
from authoring.drafting.drafts import Draft, read_draft, write_question
from authoring.drafting.outlines import Outline, Outliner
from authoring.models import Script
from challenge.common.problems import InputError, Message, Report
from challenge.jobs.queue import JobSpec, enqueue_many, release_connection
from challenge.models import Challenge, Job, User
from challenge.models.log import log_action
from challenge.services.http import Misconfigured, ServiceError, Unreachable
from challenge.services.retries import TRIES_TO_CONNECT
from challenge.storage.consistency import lock
from judging.domain.judge_requests import endpoint_of
from judging.domain.judges import can_be_asked, default_judge
from judging.domain.retries import retry_later
from judging.llm.client import NeedsAudio, connect
from judging.models import Judge

KIND, QUEUE = "script.draft", "judge"
MOST_SCRIPTS = 20_000  # in a plan
TRIES = 3  # for a draft with no fault; after that its reviewer gets the last one that could be read


@dataclass(frozen=True)
class Progress:
    """Of the latest drafting."""

    total: int
    drafted: int
    unfinished: int
    failures: list[tuple[Message, int]]  # why jobs failed or wait for another try, the most common first


def drafting_judges() -> list[Judge]:
    default_judge()
    return [judge for judge in Judge.objects.all() if can_be_asked(judge)]


def start_drafting(challenge: Challenge, judge: Judge, counts: Mapping[Group, int], by: User | None = None) -> int:
    """`counts` are of all scripts wanted, so a repeat only replaces rejected ones. Returns the number queued."""
    require_assemblable(challenge.protocol)
    if not can_be_asked(judge):
        raise InputError("%(judge)s has no endpoint to ask.", judge=judge.name)
    if sum(counts.values()) > MOST_SCRIPTS:
        raise InputError("A plan may have at most %(limit)s scripts.", limit=f"{MOST_SCRIPTS:,}")
    with transaction.atomic():
        lock(challenge)
        if _jobs(challenge).filter(state__in=Job.UNFINISHED).exists():
            raise InputError("Drafting is under way. Wait for it, or stop it first.")
        specs = [
            JobSpec(
                KIND,
                f"{challenge.pk}/{item}",
                {"judge": judge.pk, "item": item, "split": split, "outline": outline.model_dump()},
                queue=QUEUE,
                pool=judge.pool,
                pool_limit=judge.concurrency,
                max_attempts=judge.tries,
            )
            for item, split, outline in _outlines(challenge, counts)
        ]
        plan = plan_of(challenge)
        plan.counts = {group.key: number for group, number in counts.items()}
        if specs:
            plan.started_at = timezone.now()
            enqueue_many(specs, challenge)
            message = Message("Asked %(judge)s for drafts: %(count)s.", judge=judge.name, count=len(specs))
            log_action(challenge, by, "script.drafting", message)
        plan.save()
    return len(specs)


def stop_drafting(challenge: Challenge) -> None:
    """Requests that are under way still give their drafts."""
    _jobs(challenge).filter(state=Job.State.PENDING).update(state=Job.State.CANCELLED, finished_at=timezone.now())


def drafting_progress(challenge: Challenge) -> Progress | None:
    if (started := plan_of(challenge).started_at) is None:
        return None
    jobs = list(_jobs(challenge).filter(created_at__gte=started).values_list("state", "problems"))
    states = Counter(state for state, _ in jobs)
    failures = Counter(Report.from_json(problems).problems[0].message for _, problems in jobs if problems)
    unfinished = sum(states[state] for state in Job.UNFINISHED)
    return Progress(len(jobs), states[Job.State.DONE], unfinished, failures.most_common(3))


def draft_script(job: Job) -> None:
    challenge, outline = Challenge.objects.get(pk=job.challenge_id or 0), Outline(**job.payload["outline"])
    taken = challenge.scripts.filter(language=outline.language, task=outline.task, item=job.payload["item"])
    if taken.exists():
        return
    judge = Judge.objects.filter(pk=job.payload["judge"]).first()
    if judge is None or not can_be_asked(judge):
        stop_drafting(challenge)
        raise InputError("The worker has no endpoint for the model that was chosen for drafting.")
    try:
        draft = _ask(job, challenge, judge, outline)
    except ServiceError as error:
        is_down = isinstance(error, Unreachable) and (job.attempts + 1 >= TRIES_TO_CONNECT or job.is_last_attempt)
        if is_down or isinstance(error, Misconfigured | NeedsAudio):
            stop_drafting(challenge)  # Every other request would fail in the same way.
        else:
            retry_later(job, error, whole_pool=isinstance(error, Unreachable))
        raise
    with transaction.atomic():
        lock(challenge)
        if not taken.exists():
            add_scripts(challenge, [_script(job, judge, outline, draft)], draft.premise)


def _ask(job: Job, challenge: Challenge, judge: Judge, outline: Outline) -> Draft:
    question = write_question(outline, material_of(challenge, outline.language).prompts, judge.request_parameters)
    client, draft = connect(endpoint_of(judge)), None
    release_connection()
    for tries_left in reversed(range(TRIES)):
        completion = client.complete(question)
        try:
            draft = read_draft(outline, completion)
        except InputError:
            if draft is None and not tries_left:
                raise
        else:
            if not faults_of(challenge.protocol, _script(job, judge, outline, draft), draft.premise).problems:
                break
    assert draft is not None
    return draft


def _script(job: Job, judge: Judge, outline: Outline, draft: Draft) -> ScriptData:
    item, split = job.payload["item"], job.payload["split"]
    return ScriptData(item, outline.language, outline.task, draft.lines, split, outline.topic, judge.model)


def _outlines(challenge: Challenge, counts: Mapping[Group, int]) -> Iterator[tuple[str, str, Outline]]:
    """The groups take turns, so that the first drafts show every prompt at work."""
    protocol, dice = challenge.protocol, random.Random()
    kept, items = defaultdict(list), []
    for script in challenge.scripts.prefetch_related("lines").iterator(1000):
        items.append(script.item)
        if script.status != Script.Status.REJECTED:
            kept[Group(script.language, script.task, script.split)].append(script)
    serials = [int(found[1]) for item in items if (found := re.fullmatch(r".+_([0-9]{1,9})", item))]
    numbers, wanted = count(max(serials, default=0) + 1), []
    materials = {language: material_of(challenge, language) for language in protocol.languages}
    for group in groups_of(protocol):
        outliner = Outliner(protocol, group.language, protocol.task(group.task), materials[group.language], dice)
        for script in kept[group]:
            outliner.count(script.topic, [line.emotion for line in script.lines.all()])
        wanted.append([(group, outliner.next()) for _ in range(counts.get(group, 0) - len(kept[group]))])
    for turn in zip_longest(*wanted):
        for group, outline in filter(None, turn):
            yield f"{group.language}_{next(numbers):04d}", group.split, outline


def _jobs(challenge: Challenge) -> QuerySet[Job]:
    return challenge.jobs.filter(kind=KIND)
