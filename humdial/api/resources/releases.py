from typing import Any

from django.http import FileResponse, Http404
from django.utils.translation import gettext_lazy as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.models import Role
from humdial.api.base import ChallengeResource
from humdial.api.resources.jobs import JobSerializer, queued
from humdial.api.resources.results import MarkedSerializer, RowSerializer, marks_of
from scoring.domain.releases.addenda import add_addendum
from scoring.domain.releases.freeze import queue_release
from scoring.domain.releases.freshness import is_out_of_date
from scoring.domain.releases.publication import publish_release, released_feedback, show_audit
from scoring.domain.releases.stored import release_results
from scoring.domain.result_formats import leaderboard_json
from scoring.domain.results_cache import current_results
from scoring.models import Addendum, Release
from scoring.models.releases import NOTE_CHARACTERS
from scoring.views.releases import archive_response


class AddendumSerializer(serializers.ModelSerializer[Addendum]):
    text = serializers.CharField(max_length=NOTE_CHARACTERS)

    class Meta:
        model = Addendum
        fields = ["text", "created_at"]


class ReleaseSerializer(serializers.ModelSerializer[Release]):
    addenda = AddendumSerializer(many=True, read_only=True)
    out_of_date = serializers.SerializerMethodField(help_text="Whether the results have changed since it was frozen.")
    leaderboard = serializers.SerializerMethodField()
    shows_audit = serializers.BooleanField(required=False, help_text="Whether its page shows the judge audit.")

    class Meta:
        model = Release
        read_only_fields = ["number", "signature", "note", "unscored", "accepted_because", "created_at", "leaderboard"]
        read_only_fields += ["public_key", "addenda", "out_of_date", "appeals", "declarations"]
        fields = [*read_only_fields, "audience", "offers_archive", "shows_audit"]

    @extend_schema_field(RowSerializer(many=True))
    def get_leaderboard(self, release: Release) -> Any:
        return leaderboard_json(release_results(release))["leaderboard"]

    def get_out_of_date(self, release: Release) -> bool:
        shared: Any = self.context
        if "present" not in shared:  # a list shares its context, so it asks once
            shared["present"] = current_results(release.challenge).results
        return is_out_of_date(release, shared["present"])


class NewReleaseSerializer(serializers.Serializer[Any]):
    note = serializers.CharField(default="", allow_blank=True, max_length=NOTE_CHARACTERS)
    accept_unscored = serializers.CharField(
        default="",
        allow_blank=True,
        max_length=NOTE_CHARACTERS,
        help_text="The reason to freeze although something is unscored.",
    )


class Releases(ListModelMixin, RetrieveModelMixin, ChallengeResource):
    title = _("Releases")
    summaries = {
        "list": _("List the releases"),
        "create": _("Freeze a release"),
        "retrieve": _("Read a release"),
        "partial_update": _("Publish or withdraw a release"),
        "archive": _("Download its archive"),
        "addenda": _("Correct its note with an addendum"),
    }
    queryset = Release.objects.defer("fingerprint").prefetch_related("addenda")
    serializer_class = ReleaseSerializer
    filterset_fields = ["audience"]
    lookup_field = "number"

    @extend_schema(request=NewReleaseSerializer, responses={202: JobSerializer})
    def create(self, request: Request, slug: str) -> Response:
        return queued(queue_release(self.challenge, **self.read(NewReleaseSerializer), by=self.user))

    def partial_update(self, request: Request, slug: str, number: int) -> Response:
        release, body = self.get_object(), self.read(ReleaseSerializer, partial=True)
        show_audit(release, body.get("shows_audit", release.shows_audit), by=self.user)
        offer = body.get("offers_archive", release.offers_archive)
        publish_release(release, body.get("audience", release.audience), offer_archive=offer, by=self.user)
        return Response(ReleaseSerializer(release).data)

    @extend_schema(request=AddendumSerializer, responses={201: AddendumSerializer})
    @action(detail=True, methods=["post"])
    def addenda(self, request: Request, slug: str, number: int) -> Response:
        addendum = add_addendum(self.get_object(), self.read(AddendumSerializer)["text"], by=self.user)
        return Response(AddendumSerializer(addendum).data, status=201)

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    @action(detail=True)
    def archive(self, request: Request, slug: str, number: int) -> FileResponse:
        return archive_response(self.get_object())


class OwnScoresSerializer(RowSerializer, MarkedSerializer):
    release = serializers.IntegerField()
    items = serializers.ListField(child=serializers.JSONField())


class OwnScores(ChallengeResource):
    title = _("Releases")
    summaries = {"retrieve": _("Read your team's scores, once they are released")}
    roles = (Role.TEAM,)

    @extend_schema(responses=OwnScoresSerializer)
    def retrieve(self, request: Request, slug: str) -> Response:
        feedback = released_feedback(self.challenge, self.access.team_id)
        if feedback is None:
            raise Http404
        rows = leaderboard_json(release_results(feedback.release))["leaderboard"]
        own = next(row for row in rows if row["team"] == feedback.team_name)
        return Response(
            {**own, "release": feedback.release.number, **marks_of(self.challenge), "items": feedback.items}
        )
