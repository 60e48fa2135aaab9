from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from django.http import Http404
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _
from django_filters import FilterSet
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.exceptions import PermissionDenied
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.audio.channels import CHANNEL_HELP, CHANNELS
from challenge.domain.hand_ins import (
    accept_as_on_time,
    attach_description,
    hand_in,
    repeated_submission,
    store_description,
)
from challenge.domain.imports import queue_submission
from challenge.domain.imports.twins import Twins
from challenge.domain.requirements import clean_image_digest
from challenge.domain.uploads import HandedIn, claim_source
from challenge.models import Role, Submission
from challenge.ui.downloads import serve_download, serve_protocol
from humdial.api.base import ChallengeResource
from humdial.api.errors import ProblemSerializer
from humdial.api.fields import IdFilter, ReasonSerializer
from humdial.api.resources.testsets import ImportSerializer
from humdial.api.resources.uploads import package_origin, received_upload
from humdial.api.schema import DOWNLOAD_RESPONSES


class SubmissionSerializer(serializers.ModelSerializer[Submission]):
    counts = serializers.SerializerMethodField()
    problems = serializers.SerializerMethodField()

    class Meta:
        model = Submission
        fields = read_only_fields = [
            "id",
            "team",
            "state",
            "version",
            "counts",
            "late",
            "file_name",
            "image_digest",
            "hardware",
            "run_by",
            "drive",
            "created_at",
            "problems",
        ]

    def get_counts(self, submission: Submission) -> bool:
        return submission.team.submission_id == submission.pk

    @extend_schema_field(ProblemSerializer(many=True))
    def get_problems(self, submission: Submission) -> Any:
        """The report of an organizer's import can name the items that the blind layout hides from teams."""
        view = self.context["view"]
        if view.access.can_inspect:
            problems = [*submission.report.problems, *view.twins.warnings(submission)]
        else:
            problems = submission.report.problems if submission.by_team else []
        return [ProblemSerializer(problem).data for problem in problems]


class NewSubmissionSerializer(ImportSerializer):
    team = serializers.IntegerField(required=False, help_text="Organizers name it. A team member's is their own.")
    transcripts = serializers.BooleanField(default=False, help_text="Trust those in the package. Organizers only.")
    description = serializers.FileField(required=False, help_text="The system description, a PDF.")
    image_digest = serializers.CharField(
        default="", allow_blank=True, max_length=500, help_text="sha256:… It is published with the results."
    )
    hardware = serializers.CharField(
        default="",
        allow_blank=True,
        max_length=200,
        help_text="Where the system was run. It is published with the results.",
    )
    run_by = serializers.CharField(
        default="", allow_blank=True, max_length=200, help_text="Who ran it. It goes into the archive of the results."
    )
    channel = serializers.ChoiceField(CHANNELS, default="", allow_blank=True, help_text=CHANNEL_HELP)


class DescriptionSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(help_text="A PDF.")


class SubmissionFilter(FilterSet):
    team = IdFilter()

    class Meta:
        model = Submission
        fields = ["state"]


class Submissions(ListModelMixin, RetrieveModelMixin, ChallengeResource):
    title = _("Submissions")
    summaries = {
        "list": _("List the submissions; a team sees its own"),
        "create": _("Hand in a package; a team's own is held to the deadline and the attempts"),
        "retrieve": _("Read its state and its report"),
        "download": _("Download its system description"),
        "attach": _("Attach a system description"),
        "protocol": _("Download the protocol file for “humdial check”"),
        "on_time": _("Accept a late submission as on time (organizers)"),
    }
    roles = (Role.ORGANIZER, Role.TEAM)
    scope = "team__challenge"
    queryset = Submission.objects.select_related("team")
    serializer_class = SubmissionSerializer
    filterset_class = SubmissionFilter

    @cached_property
    def twins(self) -> Twins:
        return Twins(self.challenge)

    def get_queryset(self) -> QuerySet[Submission]:
        submissions = super().get_queryset()
        if getattr(self, "swagger_fake_view", False) or self.access.can_inspect:
            return submissions
        return submissions.filter(team=self.access.team_id)

    @extend_schema(request=NewSubmissionSerializer, responses={202: SubmissionSerializer})
    def create(self, request: Request, slug: str) -> Response:
        body = self.read(NewSubmissionSerializer)
        submission = self._import(body) if self.access.can_organize else self._hand_in(body)
        return Response(self.get_serializer(submission).data, 202)

    @extend_schema(responses=DOWNLOAD_RESPONSES)
    @action(detail=True, url_path="description", url_name="description")
    def download(self, request: Any, slug: str, pk: int) -> HttpResponseBase:
        if not (stored := self.get_object().description):
            raise Http404
        return serve_download(request, stored.name, "system-description.pdf")

    @extend_schema(request=DescriptionSerializer, responses={204: None})
    @download.mapping.post
    def attach(self, request: Request, slug: str, pk: int) -> Response:
        submission, body = self.get_object(), self.read(DescriptionSerializer)
        attach_description(submission, body["file"], self.user, by_team=not self.access.can_organize)
        return Response(status=204)

    @extend_schema(responses=DOWNLOAD_RESPONSES)
    @action(detail=False, filterset_class=None, shows_teams=False)
    def protocol(self, request: Request, slug: str) -> HttpResponseBase:
        return serve_protocol(self.challenge)

    @extend_schema(request=ReasonSerializer)
    @action(["post"], detail=True, url_path="on-time", roles=(Role.ORGANIZER,))
    def on_time(self, request: Request, slug: str, pk: int) -> Response:
        accept_as_on_time(self.get_object(), self.user, self.read(ReasonSerializer)["reason"])
        return Response(self.get_serializer(self.get_object()).data)

    def _import(self, body: dict[str, Any]) -> Submission:
        if "team" not in body:
            raise serializers.ValidationError({"team": serializers.Field.default_error_messages["required"]})
        team = get_object_or_404(self.challenge.teams, pk=body["team"])
        document = store_description(body["description"]) if "description" in body else ""
        details = {"hardware": body["hardware"], "run_by": body["run_by"], "description": document}
        details["image_digest"] = clean_image_digest(body["image_digest"])
        options = {**body.get("options", {}), "transcripts": body["transcripts"]}
        options["channel"] = body["channel"] or options.get("channel", "")
        try:
            with claim_source(package_origin(self, body), options) as source:
                return queue_submission(team, source, self.user, **details)
        except HandedIn as repeat:
            return repeated_submission(team, repeat)

    def _hand_in(self, body: dict[str, Any]) -> Submission:
        team = get_object_or_404(self.challenge.teams, pk=self.access.team_id)
        if body.get("team", team.pk) != team.pk or body["transcripts"] or body.get("options") or "path" in body:
            raise PermissionDenied
        names = ("description", "image_digest", "hardware", "run_by", "channel")
        details = {name: body[name] for name in names if name in body}
        return hand_in(team, received_upload(self, body), self.user, **details)
