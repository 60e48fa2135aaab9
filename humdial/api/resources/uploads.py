import os
from pathlib import Path
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.mixins import RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.common.problems import InputError
from challenge.domain.uploads import WrongOffset, append_piece, begin_upload, receive_file
from challenge.models import Role, Upload
from challenge.ui.tags.text import say
from humdial.api.base import ChallengeResource
from humdial.api.errors import error_response


class UploadSerializer(serializers.ModelSerializer[Upload]):
    class Meta:
        model = Upload
        fields = ["id", "name", "size", "fingerprint", "received"]
        read_only_fields = ["id", "received"]


class PieceSerializer(serializers.Serializer[Any]):
    offset = serializers.IntegerField(min_value=0)
    length = serializers.IntegerField(min_value=1)


class Uploads(RetrieveModelMixin, ChallengeResource):
    title = _("Uploads")
    summaries = {
        "create": _("Begin an upload, or find the unfinished one with the same fingerprint"),
        "retrieve": _("See how many bytes have arrived"),
        "partial_update": _("Send the next piece, of up to 64 MB"),
    }
    roles = (Role.ORGANIZER, Role.TEAM)
    shows_teams = False
    queryset = Upload.objects.all()
    serializer_class = UploadSerializer
    lookup_value_converter = "uuid"

    def get_queryset(self) -> QuerySet[Upload]:
        return super().get_queryset().filter(user=self.user.pk)

    def create(self, request: Request, slug: str) -> Response:
        return Response(
            UploadSerializer(begin_upload(self.challenge, self.user, **self.read(UploadSerializer))).data, 201
        )

    @extend_schema(
        request={"application/octet-stream": OpenApiTypes.BINARY},
        parameters=[OpenApiParameter("Upload-Offset", int, "header", required=True)],
    )
    def partial_update(self, request: Request, slug: str, pk: str) -> Response:
        upload = self.get_object()
        piece = PieceSerializer(
            data={"offset": request.headers.get("Upload-Offset"), "length": request.headers.get("Content-Length")}
        )
        piece.is_valid(raise_exception=True)
        try:
            append_piece(upload, stream=request.stream, **piece.validated_data)
        except WrongOffset as error:
            return error_response(409, say(error))
        return Response(UploadSerializer(upload).data)


class PackageSerializer(serializers.Serializer[Any]):
    """Exactly one of `file`, `upload` and `path` says where the package is."""

    file = serializers.FileField(required=False, help_text="In the request itself, as multipart/form-data.")
    upload = serializers.UUIDField(required=False, help_text="A finished upload.")
    path = serializers.CharField(required=False, max_length=1000, help_text="On the server. Site administrators only.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if len(attrs.keys() & {"file", "upload", "path"}) != 1:
            raise serializers.ValidationError(_("Give exactly one of file, upload and path."))
        return attrs


def received_upload(view: ChallengeResource, body: dict[str, Any]) -> Upload:
    if "file" in body:
        return receive_file(view.challenge, view.user, body["file"])
    return get_object_or_404(view.challenge.uploads, pk=body.get("upload"), user=view.user)


def package_origin(view: ChallengeResource, body: dict[str, Any]) -> Upload | Path:
    if "path" not in body:
        return received_upload(view, body)
    view.require_administrator()
    if not os.path.exists(body["path"]):  # noqa: PTH110 (Path.exists raises on a long name)
        raise InputError("There is no such file or folder.", file=body["path"])
    return Path(body["path"])
