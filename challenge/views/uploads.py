"""The requests of the upload script. Every answer is JSON that says how much has arrived."""

from http import HTTPStatus
from uuid import UUID

from django.http import JsonResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from challenge.accounts.access import ChallengeRequest, challenge_view
from challenge.common.problems import InputError
from challenge.domain.uploads import WrongOffset, append_piece, begin_upload
from challenge.models import Challenge, Role, Upload
from challenge.ui.tags.text import say
from challenge.views.forms.uploads import BeginningForm, PieceForm


def describe(upload: Upload, status: int = HTTPStatus.OK) -> JsonResponse:
    url = reverse("upload", args=[upload.challenge.slug, upload.pk])
    return JsonResponse({"id": upload.pk, "url": url, "size": upload.size, "received": upload.received}, status=status)


def refuse(reason: str) -> JsonResponse:
    return JsonResponse({"error": reason}, status=HTTPStatus.BAD_REQUEST)


@challenge_view(Role.ORGANIZER, Role.TEAM, shows_teams=False)
@require_POST
def begin(request: ChallengeRequest, challenge: Challenge) -> JsonResponse:
    form = BeginningForm(request.POST)
    if not form.is_valid():
        return refuse(form.errors.as_text())
    try:
        return describe(begin_upload(challenge, request.user, **form.cleaned_data))
    except InputError as error:
        return refuse(say(error))


@challenge_view(Role.ORGANIZER, Role.TEAM, shows_teams=False)
@require_http_methods(["PATCH"])
def append(request: ChallengeRequest, challenge: Challenge, upload_id: UUID) -> JsonResponse:
    upload = get_object_or_404(challenge.uploads, pk=upload_id, user=request.user)
    form = PieceForm({"offset": request.headers.get("Upload-Offset"), "length": request.headers.get("Content-Length")})
    if not form.is_valid():
        return refuse(form.errors.as_text())
    try:
        append_piece(upload, stream=request, **form.cleaned_data)
    except WrongOffset:
        return describe(upload, HTTPStatus.CONFLICT)
    except InputError as error:
        return refuse(say(error))
    return describe(upload)
