"""The rater's one address: it shows the next step before rating, and after those the rating page."""

import io

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_http_methods, require_safe

from annotation.domain.effects import two_ear_beeps
from annotation.domain.questions import ask
from annotation.domain.rating import onboarding, texts
from annotation.domain.rating.onboarding import Step
from annotation.domain.sides import count_sides
from annotation.domain.studies import study_dimensions
from annotation.models import Method, ProblemReport, Rater, Study
from annotation.views.crowds.participants import ending_page
from annotation.views.forms.onboarding import STEP_FORMS
from annotation.views.rater_access import owner_key, rater_view, requested_study
from challenge.accounts.access import ChallengeRequest
from challenge.storage.renditions import encode_wav
from challenge.ui.audio_responses import serve_audio


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@ensure_csrf_cookie
@rater_view
def rate(request: ChallengeRequest, rater: Rater) -> HttpResponse:
    study = requested_study(request, rater)
    if study is None:
        return render(request, "annotation/rating/no_study.html")
    if rater.crowd_id and (ending := ending_page(request, rater)):
        return ending
    has_audio = onboarding.has_audio(study)
    is_pair = study.method in (Method.PREFERENCE, Method.CMOS)
    context = {
        "rater": rater,
        "study": study,
        "has_audio": has_audio,
        "has_traps": has_audio and bool(study.trap_percent or rater.crowd_id),
        "clip_numbers": range(1, count_sides(study) + 1) if study.method == Method.MUSHRA else (),
        "instructions": texts.instructions(study, rater.language),
        "questions": [ask(each, rater.language, by_place=is_pair) for each in study_dimensions(study)],
    }
    if step := onboarding.next_step(study, rater):
        return _step_page(request, study, rater, step, context)
    if request.method == "POST":
        return redirect(request.get_full_path())
    others = [other for other in onboarding.studies_of(rater) if other != study and other.state == Study.State.OPEN]
    context |= {"owner": owner_key(rater), "other_studies": others, "problems": ProblemReport.Problem}
    return render(request, "annotation/rating/rate.html", context)


@require_safe
@never_cache
@rater_view
def headphone_sound(request: ChallengeRequest, rater: Rater) -> HttpResponse:
    beeps = two_ear_beeps(onboarding.headphone_beeps(rater))
    return serve_audio(request, io.BytesIO(encode_wav(beeps)))


def _step_page(
    request: ChallengeRequest, study: Study, rater: Rater, step: Step, context: dict[str, object]
) -> HttpResponse:
    form = STEP_FORMS[step]()
    if request.method == "POST":
        # A second click, or a tab left open, may still post the step before.
        if request.POST.get("step") != step:
            return redirect(request.get_full_path())
        form = STEP_FORMS[step](request.POST)
        if form.is_valid():
            form.complete(study, rater)
            return redirect(request.get_full_path())
    steps = onboarding.steps_of(study, rater)
    context |= {
        "form": form,
        "step": step,
        "steps": [{"title": STEP_FORMS[each].title, "done": steps[each], "current": each == step} for each in steps],
        "consent": texts.consent_text(study, rater.language),
    }
    return render(request, f"annotation/rating/steps/{step}.html", context)
