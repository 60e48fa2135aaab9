"""The pages of a challenge's judges. Organizers choose among judges; only site administrators see or set an address."""

from contextlib import nullcontext

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from challenge.accounts.access import ChallengeRequest, challenge_view, require_administrator
from challenge.jobs.progress import run_waits
from challenge.jobs.runs import OPEN_STATES, run_progress, start_run
from challenge.jobs.workers import served_queues
from challenge.models import Challenge
from challenge.protocol.prompts import supplied_prompt_hashes
from challenge.ui.forms import errors_as_messages, errors_on, posted, redirect_back
from judging.domain.judge_progress import judging_progress, list_judges
from judging.domain.judge_settings import key_after_change, remove_judge, save_judge
from judging.domain.judges import add_comparison, can_be_asked, end_comparison, make_official
from judging.domain.supplied_prompts import NOT_FENCED_OFF, prompt_warnings, tasks_taking_prompts
from judging.domain.trials import last_trial, start_trial, trial_warnings
from judging.llm.prompts import list_prompts
from judging.models import Judge
from judging.views.forms.judges import ComparisonForm, JudgeForm, OfficialForm


@challenge_view()
def overview(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    judges = list_judges(challenge)
    open_run = challenge.runs.filter(state__in=OPEN_STATES).first()
    context = {
        "judges": judges,
        "task_count": sum(task.judge is not None for task in challenge.protocol.tasks),
        "can_run": any(each.askable and (each.official_tasks or each.appointment) for each in judges),
        "has_official": any(each.official_tasks for each in judges),
        "judging": judging_progress(challenge),
        "warnings": trial_warnings(challenge),
        "run": open_run,
        "stages": run_progress(open_run) if open_run else [],
        "waits": run_waits(open_run) if open_run else [],
        "prompt_warnings": prompt_warnings(challenge.protocol),
    }
    return render(request, "judging/judges/overview.html", context)


@challenge_view(shows_teams=False)
@require_POST
def run(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    with errors_as_messages(request):
        start_run(challenge, request.user)
    return redirect("judge", challenge.slug)


@challenge_view(shows_teams=False)
def prompts(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    protocol = challenge.protocol
    hears = any(each.judge.takes_audio for each in list_judges(challenge) if each.official_tasks)
    hashes = supplied_prompt_hashes(protocol)
    context = {
        "tasks": [(protocol.task(key), texts, hashes.get(key)) for key, texts in list_prompts(protocol, hears).items()],
        "takes_prompts": bool(tasks_taking_prompts(protocol)),
        "warnings": [NOT_FENCED_OFF, *prompt_warnings(protocol)] if hashes else [],
    }
    return render(request, "judging/judges/prompts.html", context)


@challenge_view(shows_teams=False)
def detail(request: ChallengeRequest, challenge: Challenge, pk: int) -> HttpResponse:
    standing = next((each for each in list_judges(challenge) if each.judge.pk == pk), None)
    if standing is None:
        raise Http404
    repeats = standing.appointment.repeats if standing.appointment else 1
    context = {
        "standing": standing,
        "judge": standing.judge,
        "result": standing.trial,
        "tested_before": standing.judge.trials.exists(),
        "official_tasks": [task for task in challenge.protocol.tasks if task.key in standing.official_tasks],
        "official_form": OfficialForm(challenge),
        "comparison_form": ComparisonForm(initial={"repeats": max(repeats, 2) if standing.official_tasks else repeats}),
    }
    return render(request, "judging/judges/detail.html", context)


@challenge_view(shows_teams=False)
def edit(request: ChallengeRequest, challenge: Challenge, pk: int | None = None) -> HttpResponse:
    require_administrator(request)
    stored = get_object_or_404(Judge, pk=pk, kind=Judge.Kind.ENDPOINT) if pk else Judge()
    form = JudgeForm(posted(request), instance=Judge.objects.get(pk=pk) if pk else None)
    if form.is_valid():
        judge = form.instance
        with errors_on(form), form.saving(stored) if pk else nullcontext(stored) as latest:
            typed = form.cleaned_data.get("new_key", "")
            judge.key = typed if form.cleaned_data.get("remove_key") else key_after_change(latest, judge.url, typed)
            first = not any(each.official_tasks for each in list_judges(challenge))
            save_judge(judge, request.user)
            if wanted := request.GET.get("next"):  # It is for other work, such as drafting, so it gets no task.
                messages.success(request, _("Saved."))
                return redirect_back(wanted, "judge", challenge.slug)
            if first and not pk:
                make_official(challenge, judge, request.user)
            messages.success(request, _("The judge is saved. Test it before a full run."))
            return (
                redirect("judge-detail", challenge.slug, judge.pk)
                if can_be_asked(judge)
                else redirect("judge", challenge.slug)
            )
    return render(request, "judging/judges/settings.html", {"form": form, "judge": stored})


@challenge_view(shows_teams=False)
@require_POST
def remove(request: ChallengeRequest, challenge: Challenge, pk: int) -> HttpResponse:
    require_administrator(request)
    with errors_as_messages(request):
        remove_judge(get_object_or_404(Judge, pk=pk, kind=Judge.Kind.ENDPOINT, from_environment=False))
    return redirect("judge", challenge.slug)


@challenge_view(shows_teams=False)
def trial(request: ChallengeRequest, challenge: Challenge, pk: int) -> HttpResponse:
    """A POST starts the test; a GET gives the part of the page that shows how it is going."""
    judge = _judge_of(challenge, pk)
    if request.method == "POST":
        with errors_as_messages(request):
            start_trial(judge)
        return redirect("judge-detail", challenge.slug, pk)
    if not request.htmx:
        return redirect("judge-detail", challenge.slug, pk)
    context = {"judge": judge, "result": last_trial(judge), "no_worker": "judge" not in served_queues()}
    return render(request, "judging/judges/trial.html", context)


@challenge_view(shows_teams=False)
@require_POST
def appoint(request: ChallengeRequest, challenge: Challenge, pk: int) -> HttpResponse:
    judge, form = _judge_of(challenge, pk), OfficialForm(challenge, request.POST)
    if not form.is_valid():
        messages.error(request, _("Choose at least one task."))
        return redirect("judge-detail", challenge.slug, pk)
    make_official(challenge, judge, request.user, form.cleaned_data["tasks"])
    messages.success(request, _("The scores now rest on the verdicts of %(judge)s.") % {"judge": judge.name})
    return redirect("judge", challenge.slug)


@challenge_view(shows_teams=False)
@require_POST
def compare(request: ChallengeRequest, challenge: Challenge, pk: int) -> HttpResponse:
    judge, form = _judge_of(challenge, pk), ComparisonForm(request.POST)
    if "stop" in request.POST:
        end_comparison(challenge, judge, request.user)
    elif form.is_valid():
        add_comparison(challenge, judge, form.cleaned_data["repeats"], request.user)
        messages.success(request, _("The next run will ask %(judge)s for the audit.") % {"judge": judge.name})
    else:
        messages.error(request, str(form.errors["repeats"][0]))
    return redirect("judge", challenge.slug)


def _judge_of(challenge: Challenge, pk: int) -> Judge:
    """The judge, unless it is another challenge's import or simulation."""
    judge = get_object_or_404(Judge, pk=pk)
    if not can_be_asked(judge) and not judge.appointments.filter(challenge=challenge).exists():
        raise Http404
    return judge
