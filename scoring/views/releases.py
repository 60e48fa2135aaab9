"""The organizer's pages about releases: freezing, publishing, downloading and verifying."""

from typing import Any

from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe
from django_htmx.http import HttpResponseClientRedirect

from challenge.accounts.access import ChallengeRequest, challenge_view
from challenge.jobs.workers import served_queues
from challenge.models import Challenge, Job
from challenge.protocol import parse_protocol
from challenge.storage.files import open_intact
from challenge.ui.forms import errors_on, posted
from challenge.ui.pagination import page_of
from scoring.domain.audit.corrected_table import lay_out_corrected
from scoring.domain.comparisons.formats import decode_comparisons
from scoring.domain.comparisons.sections import lay_out_comparisons
from scoring.domain.exports.formats import FORMATS
from scoring.domain.exports.reports import results_context
from scoring.domain.releases.addenda import add_addendum
from scoring.domain.releases.freeze import JOB_KIND, queue_release
from scoring.domain.releases.freshness import check_freshness
from scoring.domain.releases.keys import describe_key_change, signing_key_is_lost
from scoring.domain.releases.public_audit import decode_public_audit
from scoring.domain.releases.publication import describe_feedback_risk, publish_release, show_audit
from scoring.domain.releases.stored import release_changes, release_record, release_results, verify_release
from scoring.domain.results_cache import current_results
from scoring.models.releases import Release
from scoring.views.exports import attachment, requested_format
from scoring.views.forms.releases import AddendumForm, AudienceForm, FreezeForm
from scoring.views.leaderboard import chosen_scope

DIFFERENCES_SHOWN = 20
DECISIONS_SHOWN = 30


@require_http_methods(["GET", "HEAD", "POST"])
@challenge_view(shows_teams=False)
def releases(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    results = current_results(challenge).results
    form = FreezeForm(posted(request), unscored=results.unscored)
    if form.is_valid():
        job = queue_release(challenge, by=request.user, **form.cleaned_data)
        return redirect("release-freezing", challenge.slug, job.pk)
    made = challenge.releases.select_related("created_by").defer("results", "fingerprint", "protocol_source")
    context = {
        "form": form,
        "unscored": results.unscored,
        "has_results": bool(results.standings),
        "page": page_of(request, made.prefetch_related("addenda")),
        "freshness": check_freshness(challenge),
        "key_is_lost": signing_key_is_lost(),
    }
    return render(request, "scoring/releases/releases.html", context)


@require_safe
@challenge_view(shows_teams=False)
def freezing(request: ChallengeRequest, challenge: Challenge, job_id: int) -> HttpResponse:
    job = get_object_or_404(challenge.jobs, kind=JOB_KIND, pk=job_id)
    if job.state != Job.State.DONE:
        return render(
            request, "scoring/releases/freezing.html", {"job": job, "has_worker": job.queue in served_queues()}
        )
    made = get_object_or_404(challenge.releases, number=(job.result or {})["number"])
    if made.created_at < job.created_at:
        messages.info(request, _("Nothing has changed since this release, so no new one was made."))
        if job.payload["note"].strip() not in ("", made.note):
            messages.warning(request, _("Your note was not saved. To correct this release's note, add an addendum."))
    return HttpResponseClientRedirect(made.get_absolute_url()) if request.htmx else redirect(made)


@require_http_methods(["GET", "HEAD", "POST"])
@challenge_view()
def release(request: ChallengeRequest, challenge: Challenge, number: int) -> HttpResponse:
    shown = get_object_or_404(challenge.releases, number=number)
    initial = {"audience": shown.audience, "offer_archive": shown.offers_archive, "shows_audit": shown.shows_audit}
    adds = "text" in request.POST
    form = AudienceForm(None if adds else posted(request), initial=initial)
    addendum_form = AddendumForm(posted(request) if adds else None)
    if addendum_form.is_valid():
        add_addendum(shown, addendum_form.cleaned_data["text"], by=request.user)
        messages.success(request, _("Added the addendum."))
        return redirect(shown)
    if form.is_valid():
        with errors_on(form):
            show_audit(shown, form.cleaned_data.pop("shows_audit"), by=request.user)
            publish_release(shown, by=request.user, **form.cleaned_data)
            messages.success(request, _("Saved."))
            return redirect(shown)
    previous = challenge.releases.filter(number__lt=number).first()
    context = {**release_context(request, shown, previous), "form": form, "formats": FORMATS}
    context |= {"addendum_form": addendum_form, "freshness": check_freshness(challenge)}
    context["feedback_risk"] = describe_feedback_risk(challenge)
    if previous:
        between = challenge.log.filter(created_at__gt=previous.created_at, created_at__lt=shown.created_at)
        decisions = between.exclude(reason="").exclude(action__startswith="release.").select_related("actor")
        context["decisions"] = decisions[:DECISIONS_SHOWN]
    return render(request, "scoring/releases/release.html", context)


@require_safe
@challenge_view()
def verification(request: ChallengeRequest, challenge: Challenge, number: int) -> HttpResponse:
    shown = get_object_or_404(challenge.releases, number=number)
    found = verify_release(shown)
    context = {"release": shown, "verification": found, "differences": found.differences[:DIFFERENCES_SHOWN]}
    return render(request, "scoring/releases/verification.html", context)


@require_safe
@challenge_view()
def archive(request: ChallengeRequest, challenge: Challenge, number: int) -> FileResponse:
    return archive_response(get_object_or_404(challenge.releases, number=number))


@require_safe
@challenge_view()
def download(request: ChallengeRequest, challenge: Challenge, number: int, suffix: str) -> FileResponse:
    chosen = requested_format(request, suffix)
    record = release_record(get_object_or_404(challenge.releases, number=number))
    return attachment(record, chosen, chosen.file_name(f"{challenge.slug}-release-{number}-results", suffix))


def archive_response(shown: Release) -> FileResponse:
    name = f"{shown.challenge.slug}-release-{shown.number}.zip"
    archive = open_intact(str(shown.archive))
    return FileResponse(archive, as_attachment=True, filename=name, content_type="application/zip")


def release_context(request: HttpRequest, shown: Release, previous: Release | None) -> dict[str, Any]:
    results, protocol = release_results(shown), parse_protocol(shown.protocol_source, check=False)
    audit = decode_public_audit(shown.public_audit) if shown.shows_audit else None
    scope = chosen_scope(request, results.languages)
    return {
        **results_context(results, scope),
        "comparisons": lay_out_comparisons(protocol, decode_comparisons(shown.comparisons), scope),
        "release": shown,
        "protocol": protocol,
        "findings": audit and [(protocol.dimension(each.dimension).title, each) for each in audit.findings],
        "corrected": audit and lay_out_corrected(protocol, results, audit.corrected),
        "previous": previous,
        "key_change": describe_key_change(previous, shown),
        "changes": previous and release_changes(previous, shown),
    }
