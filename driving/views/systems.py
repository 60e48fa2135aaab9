"""The pages of live systems. Organizers test and drive them; only site administrators set them up."""

from contextlib import nullcontext

from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from challenge.accounts.access import ChallengeRequest, challenge_view, require_administrator
from challenge.common.problems import InputError
from challenge.jobs.queue import DRIVE_QUEUE
from challenge.jobs.workers import served_queues
from challenge.models import Challenge
from challenge.storage.files import is_intact, open_intact
from challenge.ui.audio_responses import serve_audio
from challenge.ui.forms import errors_as_messages, errors_on, posted
from challenge.ui.pagination import page_of
from driving.domain.drives import estimate_drive, start_drive, team_to_drive
from driving.domain.kinds import KINDS
from driving.domain.system_tests import QUESTION, last_test, start_test
from driving.domain.systems import new_system, offered_kinds, remove_system, reply_audio_name, save_system, systems_for
from driving.models import Drive, LiveSystem
from driving.models.systems import COMMAND
from driving.run.interactive import has_interactive_dialogues
from driving.views.drives import say_duration
from driving.views.forms.systems import DriveForm, SystemForm


@challenge_view()
def overview(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    systems = systems_for(challenge)
    context = {
        "rows": [(system, KINDS[system.kind], last_test(system)) for system in systems],
        "unsuited": LiveSystem.objects.count() - len(systems),
        "can_add": request.user.is_superuser and bool(offered_kinds(challenge)),
        "page": page_of(request, Drive.objects.filter(team__challenge=challenge).select_related("team", "started_by")),
    }
    return render(request, "driving/overview.html", context)


@challenge_view()
def detail(request: ChallengeRequest, challenge: Challenge, pk: int) -> HttpResponse:
    system = get_object_or_404(LiveSystem, pk=pk)
    form = DriveForm(posted(request), system, with_user=has_interactive_dialogues(challenge.protocol))
    if form.is_valid():
        with errors_on(form), transaction.atomic():
            name, baseline = form.cleaned_data["team"], form.cleaned_data["baseline"]
            team = team_to_drive(challenge, name, baseline=baseline, actor=request.user)
            drive = start_drive(system, team, request.user, form.cleaned_data.get("simulated_user"))
            return redirect("drive", challenge.slug, drive.pk)
    context = {**_test_context(system), "kind": KINDS[system.kind], "form": form, "teams": challenge.teams.all()}
    try:
        plan = estimate_drive(challenge, system)
        context |= {"plan": plan, "audio": say_duration(plan.seconds_to_send)}
    except InputError as error:
        context["refusal"] = error
    return render(request, "driving/detail.html", context)


@challenge_view(shows_teams=False)
def edit(request: ChallengeRequest, challenge: Challenge, pk: int | None = None) -> HttpResponse:
    require_administrator(request)
    editable, kinds = LiveSystem.objects.exclude(kind=COMMAND), offered_kinds(challenge)
    stored = get_object_or_404(editable, pk=pk) if pk else new_system(request.GET.get("kind", ""))
    if not pk and stored.kind not in kinds:
        return render(request, "driving/kinds.html", {"kinds": {kind: KINDS[kind] for kind in kinds}})
    form = SystemForm(posted(request), instance=editable.get(pk=pk) if pk else new_system(stored.kind))
    if form.is_valid():
        with errors_on(form), form.saving(stored, SystemForm.values_of) if pk else nullcontext():
            save_system(form.system(), form.changed_keys())
            messages.success(request, _("The system is saved. Test it before you drive it."))
            return redirect("system-detail", challenge.slug, form.instance.pk)
    return render(request, "driving/settings.html", {"form": form, "system": stored, "kind": KINDS[stored.kind]})


@challenge_view(shows_teams=False)
@require_POST
def remove(request: ChallengeRequest, challenge: Challenge, pk: int) -> HttpResponse:
    require_administrator(request)
    with errors_as_messages(request):
        remove_system(get_object_or_404(LiveSystem, pk=pk))
    return redirect("systems", challenge.slug)


@challenge_view(shows_teams=False)
def test(request: ChallengeRequest, challenge: Challenge, pk: int) -> HttpResponse:
    """A POST starts the test; a GET gives the part of the page that shows how it is going."""
    system = get_object_or_404(LiveSystem, pk=pk)
    if request.method == "POST":
        with errors_as_messages(request):
            start_test(system)
    elif request.htmx:
        return render(request, "driving/test.html", _test_context(system))
    return redirect("system-detail", challenge.slug, pk)


@require_safe
@challenge_view(shows_teams=False)
def test_audio(request: ChallengeRequest, challenge: Challenge, pk: int) -> HttpResponse:
    return serve_test_audio(request, get_object_or_404(LiveSystem, pk=pk))


def serve_test_audio(request: HttpRequest, system: LiveSystem) -> HttpResponse:
    name = reply_audio_name(system)
    if not is_intact(name):
        raise Http404
    return serve_audio(request, open_intact(name))


def _test_context(system: LiveSystem) -> dict[str, object]:
    result = last_test(system)
    unserved = sorted({DRIVE_QUEUE} - served_queues()) if result and result.running else []
    has_audio = is_intact(reply_audio_name(system))  # Backups leave it out.
    return {"system": system, "result": result, "question": QUESTION, "unserved": unserved, "has_audio": has_audio}
