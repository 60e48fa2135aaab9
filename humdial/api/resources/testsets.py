from typing import Any

from django.http.response import HttpResponseBase
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.common.problems import InputError
from challenge.domain.imports import queue_testset, testsets
from challenge.domain.team_inputs import inputs_name, prepare_inputs, refuse_held_back
from challenge.domain.uploads import HandedIn, claim_source
from challenge.models import Item, Job, Role
from challenge.ui.downloads import serve_download
from humdial.api.base import ChallengeResource
from humdial.api.fields import MessageField
from humdial.api.resources.jobs import JobSerializer, queued
from humdial.api.resources.uploads import PackageSerializer, package_origin
from humdial.api.schema import DOWNLOAD_RESPONSES


class ItemSerializer(serializers.ModelSerializer[Item]):
    left_out = MessageField(allow_null=True)

    class Meta:
        model = Item
        fields = read_only_fields = [
            "id",
            "language",
            "task",
            "key",
            "content",
            "audio",
            "tags",
            "left_out",
            "withdrawn",
        ]


class ImportSerializer(PackageSerializer):
    options = serializers.DictField(
        child=serializers.CharField(max_length=1000), required=False, help_text="For the reader."
    )


class TestSet(ListModelMixin, ChallengeResource):
    title = _("Test set")
    summaries = {"list": _("List its items"), "create": _("Import it from a package")}
    shows_teams = False
    queryset = Item.objects.all()
    serializer_class = ItemSerializer
    filterset_fields = ["language", "task", "key"]

    @extend_schema(request=ImportSerializer, responses={202: JobSerializer})
    def create(self, request: Request, slug: str) -> Response:
        body = self.read(ImportSerializer)
        try:
            with claim_source(package_origin(self, body), body.get("options")) as source:
                return queued(queue_testset(self.challenge, source, self.user))
        except HandedIn as repeat:
            return queued(repeat.job(testsets.KIND))


class Inputs(ChallengeResource):
    title = _("Test set")
    summaries = {"retrieve": _("Download the inputs for teams; 202 means ask again shortly")}
    roles = (Role.ORGANIZER, Role.TEAM)
    shows_teams = False

    @extend_schema(responses={**DOWNLOAD_RESPONSES, 202: JobSerializer})
    def retrieve(self, request: Any, slug: str) -> HttpResponseBase:
        if not self.access.can_inspect:
            refuse_held_back(self.challenge)
        if not self.challenge.testset_digest:
            raise InputError("The test set has not been imported yet.")
        if job := prepare_inputs(self.challenge):
            if job.state == Job.State.FAILED:
                raise InputError.of(job.report.problems)
            return queued(job)
        return serve_download(request, inputs_name(self.challenge), f"{slug}-inputs.zip")
