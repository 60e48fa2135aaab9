"""The job that gets one verdict. Whatever the judge says is kept, and a failure is never a score."""

import io
from dataclasses import replace
from typing import Any, NoReturn

import soundfile
import soxr

from challenge.audio.decoding import decode_audio
from challenge.common.problems import InputError, Message, Problem
from challenge.common.text import digest_of
from challenge.domain.dev_phases import charge_judge_call, is_dev_phase, refund_judge_call, responses_to_score
from challenge.jobs.queue import StopRun, release_connection
from challenge.models import Job, Response, Team
from challenge.services.completions import Completion
from challenge.services.http import ServiceError, Unavailable
from challenge.storage.audio import open_audio
from challenge.storage.encryption import UnreadableSecret
from judging.domain.exhibits import build_exhibit
from judging.domain.judge_requests import address_of, endpoint_of
from judging.domain.judges import can_be_asked
from judging.domain.retries import retry_or_stop, stop_for
from judging.domain.verdicts import rubric_digest
from judging.llm.client import connect
from judging.llm.dialect import Question
from judging.llm.exhibits import NotReady, Prompt
from judging.llm.parsing import parse_reply
from judging.llm.prompts import REMINDER, Rubric, choose_rubric, write_prompt
from judging.models import Appointment, Judge, PairVerdict, Verdict

AUDIO_RATE = 16_000  # what audio models work at; more would only make requests larger
MOST_DOUBLINGS = 2

AnyVerdict = Verdict | PairVerdict


def give_verdict(job: Job) -> None:
    judge = Judge.objects.filter(pk=job.payload["judge"]).first()
    responses = Response.objects.select_related("item", "team__challenge")
    response = responses.filter(pk=job.payload["response"]).first()
    earlier = list(Verdict.objects.filter(job=job).values_list("status", "settings"))
    if judge is None or response is None or any(status != Verdict.Status.UNSCORED for status, _ in earlier):
        return
    challenge = response.team.challenge
    if not response.current and not responses_to_score(challenge).filter(pk=response.pk).exists():
        return
    check_askable(judge)
    protocol, item = challenge.protocol, response.item
    rubric = choose_rubric(protocol, item.task, item.language, judge.takes_audio, response.faults)
    if rubric is None:
        return
    verdict = Verdict(
        response=response,
        judge=judge,
        source=Verdict.Source.JUDGE,
        repeat=job.payload["repeat"],
        job=job,
        rubric=rubric_digest(protocol, item.task, rubric, judge),
        model=judge.model,
        settings=judge.request_parameters,
    )
    try:
        exhibit = build_exhibit(protocol, response)
    except NotReady as error:
        give_up(verdict, error.message)
    if exhibit is None:
        verdict.status = Verdict.Status.SKIPPED
    else:
        prompt = write_prompt(protocol, item.task, rubric, exhibit)
        verdict.prompt, verdict.reply, verdict.reply_length = str(prompt), exhibit.reply, len(exhibit.reply)
        verdict.cache_key = digest_of([address_of(judge), verdict.rubric, verdict.prompt, verdict.repeat])
        payer = None
        if is_dev_phase(challenge):
            # A cache of its own, or a free verdict would tell a team what was handed in and scored in a test phase.
            verdict.cache_key = digest_of([verdict.cache_key, challenge.pk])
            payer = response.team if _enters_the_score(verdict) else None
        # A reply that is judged again on appeal gets a key of its own, and keeps it: that verdict comes from no cache,
        # reaches no other reply, and is the one that a later run copies.
        own_key = digest_of([verdict.cache_key, "again", response.pk])
        if job.payload.get("again") or response.verdicts.filter(cache_key=own_key, status="scored").exists():
            verdict.cache_key, payer = own_key, None
        judged = "\n".join([*(section.text for section in exhibit.sections), exhibit.reply])
        ask_judge(verdict, job, judge, rubric, prompt, judged, [settings for _, settings in earlier], payer)
    # A worker that lost its lease may finish beside the one that took over. The first verdict stands.
    Verdict.objects.bulk_create([verdict], ignore_conflicts=True)


def _enters_the_score(verdict: Verdict) -> bool:
    """Second judges and repeats serve the organizers' audit, so no team pays for them."""
    response = verdict.response
    appointments = Appointment.objects.filter(challenge=response.team.challenge, judge=verdict.judge)
    return not verdict.repeat and any(response.item.task in each.official_tasks for each in appointments)


def check_askable(judge: Judge) -> None:
    if not can_be_asked(judge):
        raise StopRun(Message("This worker's environment does not name the judge %(judge)s.", judge=judge.name))


def _copy_from_cache(verdict: AnyVerdict) -> bool:
    known = type(verdict).objects.filter(cache_key=verdict.cache_key, status=Verdict.Status.SCORED).first()
    if known is None:
        return False
    for field in ("scores", "reasons", "comment", "prompt", "raw_reply", "model", "settings"):
        setattr(verdict, field, getattr(known, field))
    verdict.cached = True
    return True


def ask_judge(
    verdict: AnyVerdict,
    job: Job,
    judge: Judge,
    rubric: Rubric,
    prompt: Prompt,
    judged: str,
    unreadable: list[dict[str, Any]],
    payer: Team | None = None,
) -> None:
    """Fills in the verdict, from the cache if it can. A failure is stored, and raised.

    `unreadable` holds the settings of this job's earlier replies, none of which could be read. `payer` is the team
    whose budget the call comes out of.
    """
    if _copy_from_cache(verdict):
        return
    # Once may be chance; after that the same words would only get the same reply. A supplied prompt never changes.
    if len(unreadable) >= 2 and not rubric.supplied:
        prompt = replace(prompt, instructions=f"{prompt.instructions}\n\n{REMINDER.pick(rubric.language)}")
        verdict.prompt = str(prompt)
    doublings = min(sum(bool(settings.get("cut_off")) for settings in unreadable), MOST_DOUBLINGS)
    parameters = {**judge.request_parameters, "max_tokens": judge.max_tokens * 2**doublings}
    try:
        parts = tuple(part if isinstance(part, str) else _wav(part.sha256) for part in prompt.parts)
    except InputError as error:  # The stored audio is lost or damaged.
        give_up(verdict, error.message)
    completion = _complete(verdict, job, judge, Question(prompt.instructions, parts, rubric.schema, parameters), payer)

    thinking = f"<think>{completion.thinking}</think>\n" if completion.thinking else ""
    verdict.raw_reply, verdict.model = thinking + completion.text, completion.model
    verdict.settings = {**completion.settings, "cut_off": True} if completion.cut_off else completion.settings
    verdict.prompt_tokens, verdict.completion_tokens = completion.prompt_tokens, completion.completion_tokens
    try:
        judgement = parse_reply(completion.text, rubric.dimensions, judged=judged, cut_off=completion.cut_off)
    except InputError as error:
        cut_off = Message("The judge's reply was cut off before its scores. Raise its token limit.")
        problem = cut_off if completion.cut_off else error.message
        _keep_failure(verdict, problem)
        retry_or_stop(job, judge, Unavailable(problem))
        give_up(verdict, problem)
    verdict.scores, verdict.reasons, verdict.comment = judgement.scores, judgement.reasons, judgement.comment


def _complete(verdict: AnyVerdict, job: Job, judge: Judge, question: Question, payer: Team | None) -> Completion:
    if payer and not charge_judge_call(payer):
        give_up(verdict, Message("The team's budget of judge calls is used up."))
    release_connection()
    try:
        return connect(endpoint_of(judge)).complete(question)
    except (UnreadableSecret, ServiceError) as error:
        if payer:  # The judge gave no answer, through no fault of the team's.
            refund_judge_call(payer)
        if isinstance(error, UnreadableSecret):
            raise stop_for(judge, error.message) from None
        retry_or_stop(job, judge, error)
        give_up(verdict, error.message)


def give_up(verdict: AnyVerdict, problem: Message) -> NoReturn:
    _keep_failure(verdict, problem)
    raise InputError.of([Problem("error", problem)]) from None


def _keep_failure(verdict: AnyVerdict, problem: Message) -> None:
    verdict.status, verdict.problem = Verdict.Status.UNSCORED, problem.to_json()
    verdict.save()


def _wav(sha256: str) -> bytes:
    """The recording as a fresh WAV file, so that no tag or file name reaches the judge."""
    with open_audio(sha256) as stored:
        samples, rate = decode_audio(stored)
    wav = io.BytesIO()
    mono = soxr.resample(samples.mean(axis=1), rate, AUDIO_RATE).clip(-1, 1)
    soundfile.write(wav, mono, AUDIO_RATE, format="WAV", subtype="PCM_16")
    return wav.getvalue()
