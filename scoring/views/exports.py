from tempfile import TemporaryFile

from django.contrib import messages
from django.http import FileResponse, Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from annotation.models import Study
from challenge.accounts.access import ChallengeRequest, challenge_view
from challenge.common.problems import InputError
from challenge.models import Challenge
from challenge.ui.tags.text import say
from scoring.domain.exports.formats import FORMATS, Format, find_format
from scoring.domain.exports.live_record import gather_record
from scoring.domain.exports.record import Record
from scoring.domain.exports.sheets import COMPARISON_SHEETS, SCORE_SHEETS, SHEETS


@require_safe
@challenge_view(shows_teams=False)
def exports(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    has_results = challenge.teams.exclude(submission=None).exists()
    context = {"formats": FORMATS, "sheets": _offered_sheets(challenge), "has_results": has_results}
    return render(request, "scoring/exports/exports.html", context)


def _offered_sheets(challenge: Challenge) -> list[str]:
    """Not those that can have no row: a lab that took the empty ratings.csv would think its answers lost."""
    empty: list[str] = []
    if not challenge.studies.filter(purpose=Study.Purpose.COMPARISON).exists():
        empty += COMPARISON_SHEETS
    protocol = challenge.protocol
    if protocol.side_by_side and protocol.dimensions == protocol.dimensions_of(scored_by="side-by-side"):
        empty += SCORE_SHEETS
    return [name for name in SHEETS if name not in empty]


@require_safe
@challenge_view()
def download(request: ChallengeRequest, challenge: Challenge, suffix: str) -> HttpResponseBase:
    chosen = requested_format(request, suffix)
    try:
        record = gather_record(challenge, details=chosen.needs_details)
    except InputError as error:
        messages.error(request, say(error))
        return redirect("exports", challenge.slug)
    stem = "-".join(filter(None, [challenge.slug, request.GET.get("sheet")]))
    return attachment(record, chosen, chosen.file_name(stem, suffix))


def requested_format(request: ChallengeRequest, suffix: str) -> Format:
    try:
        return find_format(suffix, request.GET.get("sheet", ""))
    except InputError:
        raise Http404 from None


def attachment(record: Record, chosen: Format, name: str) -> FileResponse:
    file = TemporaryFile()  # noqa: SIM115 (the response closes it)
    chosen.write(record, file)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=name, content_type=chosen.content_type)
