"""What the pages of a study share."""

from functools import wraps
from typing import Any

from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from annotation.domain.monitoring.groups import Group, load_groups
from annotation.domain.monitoring.overview import count_problems
from annotation.domain.studies import study_dimensions
from annotation.models import Study
from challenge.accounts.access import ChallengeRequest, View, challenge_view
from challenge.models import Challenge
from challenge.ui.forms import redirect_back


def study_view(view: View) -> View:
    """Like `challenge_view`, but the view is given the study in place of the challenge.

    These pages hide team names themselves, so they stay open to an organizer who also rates.
    """

    @challenge_view(shows_teams=False)
    @wraps(view)
    def with_study(request: ChallengeRequest, challenge: Challenge, study_id: int, **more: Any) -> HttpResponseBase:
        return view(request, get_object_or_404(challenge.studies, pk=study_id), **more)

    return with_study


def plain_study_view(view: View) -> View:
    """Like `study_view`, for a page that a side-by-side test does not have."""

    @study_view
    @wraps(view)
    def of_plain_study(request: ChallengeRequest, study: Study, **more: Any) -> HttpResponseBase:
        if study.is_side_by_side:
            return redirect("study", study.challenge.slug, study.pk)
        return view(request, study, **more)

    return of_plain_study


def render_study(request: ChallengeRequest, study: Study, template: str, **context: Any) -> HttpResponse:
    frame = {"study": study, "studies": study.challenge.studies.all(), "open_problems": count_problems(study)}
    return render(request, f"annotation/panel/{template}.html", frame | context)


def go_back(request: ChallengeRequest, url_name: str, *arguments: object) -> HttpResponse:
    """Redirects to the page that the form names as `next`, or else to the named route of this challenge."""
    return redirect_back(request.POST.get("next", ""), url_name, request.access.challenge.slug, *arguments)


def chosen_language(request: ChallengeRequest, study: Study) -> str:
    languages = study.challenge.protocol.languages
    if request.GET.get("language") in languages:
        return request.GET["language"]
    return next((code for code in languages if study.clips.filter(language=code).exists()), languages[0])


def chosen_group(request: ChallengeRequest, study: Study) -> dict[str, Any]:
    """The language and dimension that the query names, or the first ones, with what the chooser shows."""
    language, dimensions = chosen_language(request, study), study_dimensions(study)
    groups = load_groups(study, language)
    named = [group for group in groups if group.dimension.key == request.GET.get("dimension")]
    group: Group | None = next(iter(named or groups), None)
    return {"group": group, "language_code": language, "dimensions": dimensions}


def visible_team_names(request: ChallengeRequest) -> dict[int, str] | None:
    return None if request.access.hides_teams else dict(request.access.challenge.teams.values_list("pk", "name"))
