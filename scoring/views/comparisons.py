"""The results of a side-by-side test, and the pages that start and end a tie-break."""

from collections import Counter

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST

from annotation.domain.monitoring.overview import count_problems
from annotation.models import Rater, Study
from challenge.accounts.access import ChallengeRequest, challenge_view
from challenge.models import Challenge
from challenge.ui.forms import errors_as_messages, errors_on, posted
from scoring.aggregators.results import OVERALL
from scoring.domain.comparisons import tie_breaks
from scoring.domain.comparisons.live import study_results
from scoring.domain.comparisons.sections import lay_out_comparison
from scoring.domain.comparisons.sizes import sizes_of
from scoring.maths.comparisons.planning import recommend
from scoring.views.forms.tie_breaks import PlanForm, TieForm
from scoring.views.leaderboard import chosen_scope, results_view


@results_view
def results(request: ChallengeRequest, challenge: Challenge, study_id: int) -> HttpResponse:
    study = get_object_or_404(challenge.studies, pk=study_id, purpose=Study.Purpose.COMPARISON)
    found = study_results(study)
    languages = [code for code in challenge.protocol.languages if any(g.language == code for g in found.groups)]
    scope = chosen_scope(request, languages)
    context = {
        "study": study,
        "studies": challenge.studies.all(),
        "open_problems": count_problems(study),
        "section": lay_out_comparison(challenge.protocol, found, scope),
        "sizes": sizes_of(study),
        "lost_trials": found.comparison.lost_trials,
        "languages": languages,
        "scope": scope,
        "is_part": scope != OVERALL and found.comparison.tie_break is not None,
    }
    return render(request, "scoring/comparisons/results.html", context)


@results_view
def official_results(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    study = challenge.studies.filter(from_protocol=True).first()
    return redirect("side-by-side-results", challenge.slug, study.pk) if study else redirect("studies", challenge.slug)


@require_http_methods(["GET", "HEAD", "POST"])
@challenge_view()
def new_tie_break(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    form, chosen = TieForm(challenge, request.GET), PlanForm(posted(request))
    context: dict[str, object] = {"form": form}
    if form.is_valid():
        context["dimension"] = dimension = form.cleaned_data["dimension"] or tie_breaks.QUESTION
        with errors_on(form):
            proposal = tie_breaks.propose_tie_break(challenge, form.cleaned_data["teams"], dimension)
            panel = Counter(challenge.raters.filter(state=Rater.State.ACTIVE).values_list("language", flat=True))
            context |= {
                "proposal": proposal,
                "recommended": recommend(proposal.plans),
                "panel": [(code, panel[code]) for code in proposal.languages],
            }
            if chosen.is_valid():
                raters = chosen.cleaned_data["raters"]
                made = tie_breaks.start_tie_break(challenge, proposal, raters, dimension, by=request.user)
                messages.success(request, _("The tie-break is planned. Open it for rating when the raters are ready."))
                return redirect("study", challenge.slug, made.study_id)
    return render(request, "scoring/comparisons/new_tie_break.html", context)


@require_POST
@challenge_view()
def end_tie_break(request: ChallengeRequest, challenge: Challenge, study_id: int) -> HttpResponse:
    tie_break = get_object_or_404(challenge.tie_breaks, study=study_id)
    ends = {"declare": tie_breaks.declare_outcome, "abandon": tie_breaks.abandon_tie_break}
    if end := ends.get(request.POST.get("end", "")):
        with errors_as_messages(request):
            end(tie_break, by=request.user)
    return redirect("side-by-side-results", challenge.slug, study_id)
