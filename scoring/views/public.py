"""What teams and the public see of a release."""

from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from challenge.accounts.access import ChallengeRequest, challenge_view
from challenge.models import Challenge, Role
from challenge.ui.pagination import page_of
from challenge.views.portal import own_team
from scoring.aggregators.results import Results, Standing
from scoring.domain.appeals.filing import takes_appeals
from scoring.domain.exports.feedback import feedback_context
from scoring.domain.exports.method import status_caveats
from scoring.domain.exports.reports import render_feedback, report_frame
from scoring.domain.releases.keys import installation_public_key
from scoring.domain.releases.publication import public_releases, released_feedback
from scoring.domain.releases.stored import release_results
from scoring.models.releases import Feedback
from scoring.views.releases import archive_response, release_context


@require_safe
def public_leaderboard(request: HttpRequest, slug: str, number: int | None = None) -> HttpResponse:
    """Changes are told against the previous public release, so nothing shows of those in between."""
    challenge = get_object_or_404(Challenge, slug=slug)
    public = public_releases(challenge)
    shown = (public if number is None else public.filter(number=number)).first()
    if shown is None:
        raise Http404
    context = release_context(request, shown, public.filter(number__lt=shown.number).first())
    context |= {"challenge": challenge, "numbers": list(public.values_list("number", flat=True))}
    context["installation_key"] = installation_public_key()
    return render(request, "scoring/releases/public.html", context)


@require_safe
def public_archive(request: HttpRequest, slug: str, number: int) -> FileResponse:
    public = public_releases(get_object_or_404(Challenge, slug=slug))
    return archive_response(get_object_or_404(public, number=number, offers_archive=True))


@require_safe
@challenge_view(Role.TEAM)
def team_results(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    feedback = released_feedback(challenge, request.access.team_id)
    team = own_team(request)
    if feedback is None:
        return render(request, "scoring/releases/team.html", {"team": team})
    context = feedback_context(*_frozen(feedback), feedback.items)
    context |= {"release": feedback.release, "items": page_of(request, feedback.items)}
    context |= {"team": team, "can_appeal": takes_appeals(challenge) and not team.is_out}
    return render(request, "scoring/releases/team.html", context)


@require_safe
@challenge_view(Role.TEAM)
def team_report(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    feedback = released_feedback(challenge, request.access.team_id)
    if feedback is None:
        raise Http404
    results, standing = _frozen(feedback)
    frame = report_frame(challenge.name, feedback.release.signature, status_caveats(results, challenge))
    response = HttpResponse(render_feedback(results, standing, feedback.items, frame))
    response["Content-Disposition"] = str(content_disposition_header(True, f"{challenge.slug}-feedback.html"))
    return response


def _frozen(feedback: Feedback) -> tuple[Results, Standing]:
    results = release_results(feedback.release)
    standing = next(standing for standing in results.standings if standing.team == feedback.team_name)
    return results, standing
