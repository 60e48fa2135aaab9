"""Blinded kits, for raters who work offline. Their filled sheets come back as an import of ratings."""

from typing import Any

from django.core.files.storage import default_storage
from django.http import FileResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.domain.exchange.jobs import queue_kit
from annotation.domain.exchange.kits import KIT, withdraw_kit
from annotation.domain.studies import official_study
from annotation.models import Rater, Study
from challenge.models import Job
from humdial.api.base import IDEMPOTENCY_KEY, ChallengeResource
from humdial.api.resources.jobs import JobSerializer


class KitSerializer(JobSerializer):
    study = serializers.IntegerField(source="payload.study", read_only=True)
    raters = serializers.ListField(source="payload.raters", child=serializers.IntegerField(), read_only=True)

    class Meta(JobSerializer.Meta):
        fields = read_only_fields = [*JobSerializer.Meta.fields, "study", "raters"]


class KitRatersSerializer(serializers.Serializer[Any]):
    study = serializers.IntegerField(
        required=False, min_value=1, max_value=2**31, help_text="By default, the official one."
    )
    raters = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**31), min_length=1, max_length=1000
    )


class NewKitSerializer(KitRatersSerializer):
    clips_each = serializers.IntegerField(
        required=False, min_value=1, max_value=100_000, help_text="By default, the work is shared evenly."
    )


class Kits(ListModelMixin, RetrieveModelMixin, ChallengeResource):
    title = _("Kits")
    summaries = {
        "list": _("List the kits"),
        "create": _("Make a kit for some raters"),
        "retrieve": _("Follow a kit until it is made"),
        "archive": _("Download a kit"),
        "withdraw": _("Take back the clips that some raters hold in kits"),
    }
    shows_teams = False
    queryset = Job.objects.filter(kind=KIT).order_by("id")
    serializer_class = KitSerializer

    @extend_schema(request=NewKitSerializer, parameters=[IDEMPOTENCY_KEY], responses={202: KitSerializer})
    def create(self, request: Request, slug: str) -> Response:
        body = self.read(NewKitSerializer)
        study, raters = self._chosen(body, state=Rater.State.ACTIVE, simulated=False)
        job = self.once(lambda: queue_kit(study, raters, clips_each=body.get("clips_each"), by=self.user).pk)
        return Response(KitSerializer(self.get_queryset().get(pk=job)).data, 202)

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    @action(["get"], detail=True)
    def archive(self, request: Request, slug: str, pk: int) -> FileResponse:
        job = get_object_or_404(self.get_queryset(), pk=pk, state=Job.State.DONE)
        try:
            archive = default_storage.open(job.result["file"], "rb")
        except FileNotFoundError:
            message = _("This kit is no longer kept. Make a new one: it holds the clips that are still out.")
            raise NotFound(message) from None
        return FileResponse(archive, as_attachment=True, filename=f"rating-kit-{job.pk}.zip")

    @extend_schema(request=KitRatersSerializer, responses={204: None})
    @action(["post"], detail=False)
    def withdraw(self, request: Request, slug: str) -> Response:
        study, raters = self._chosen(self.read(KitRatersSerializer))
        for rater in raters:
            withdraw_kit(study, rater, by=self.user)
        return Response(status=204)

    def _chosen(self, body: dict[str, Any], **required: Any) -> tuple[Study, list[Rater]]:
        challenge = self.challenge
        study = get_object_or_404(challenge.studies, pk=body["study"]) if "study" in body else official_study(challenge)
        raters = list(challenge.raters.filter(pk__in=body["raters"], **required))
        if unknown := set(body["raters"]) - {rater.pk for rater in raters}:
            message = _("These are not active raters of this challenge: %(ids)s.")
            raise serializers.ValidationError({"raters": message % {"ids": ", ".join(map(str, sorted(unknown)))}})
        return study, raters
