from dataclasses import replace
from typing import Any

from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.exceptions import PermissionDenied
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.common.problems import Message
from challenge.jobs.progress import Failure, Wait, run_failures, run_waits
from challenge.jobs.runs import StageProgress, cancel_run, pause_run, resume_run, run_progress, start_run
from challenge.models import Run
from humdial.api.base import ChallengeResource
from humdial.api.fields import MessageField

MOVES = {Run.State.RUNNING: resume_run, Run.State.PAUSED: pause_run, Run.State.CANCELLED: cancel_run}


class StageSerializer(serializers.Serializer[StageProgress]):
    name = serializers.CharField()
    planned = serializers.BooleanField()
    total = serializers.IntegerField()
    done = serializers.IntegerField()
    failed = serializers.IntegerField(help_text="Jobs, like the two before. One job may fail on several replies.")
    summary = MessageField(allow_null=True)


class RunSerializer(serializers.ModelSerializer[Run]):
    error = MessageField(allow_null=True)
    notes = serializers.ListField(child=MessageField(), read_only=True)

    class Meta:
        model = Run
        fields = read_only_fields = ["id", "state", "error", "notes", "created_at", "finished_at"]


class WaitSerializer(serializers.Serializer[Wait]):
    message = MessageField()
    until = serializers.DateTimeField()
    count = serializers.IntegerField()


class FailureSerializer(serializers.Serializer[Failure]):
    stage = serializers.CharField()
    subject = MessageField()
    message = MessageField()


class RunProgressSerializer(RunSerializer):
    stages = serializers.SerializerMethodField()
    waits = serializers.SerializerMethodField()

    class Meta(RunSerializer.Meta):
        fields = [*RunSerializer.Meta.fields, "stages", "waits"]

    @extend_schema_field(WaitSerializer(many=True))
    def get_waits(self, run: Run) -> Any:
        waits = run_waits(run)
        if self.context["view"].access.hides_teams:  # A server's refusal may quote a team's reply.
            waits = [replace(wait, message=Message("Waiting")) for wait in waits]
        return [WaitSerializer(wait).data for wait in waits]

    @extend_schema_field(StageSerializer(many=True))
    def get_stages(self, run: Run) -> Any:
        return [StageSerializer(stage).data for stage in run_progress(run)]


class RunMoveSerializer(serializers.Serializer[Any]):
    state = serializers.ChoiceField([state.value for state in MOVES])


class Runs(ListModelMixin, RetrieveModelMixin, ChallengeResource):
    title = _("Runs")
    summaries = {
        "list": _("List the runs"),
        "create": _("Judge and measure what is outstanding"),
        "retrieve": _("Follow a run's progress"),
        "partial_update": _("Pause, resume or cancel a run"),
        "failures": _("List the replies on which a run failed, and why"),
    }
    shows_teams = False
    queryset = Run.objects.all()
    filterset_fields = ["state"]

    def get_serializer_class(self) -> type[RunSerializer]:
        return RunSerializer if self.action == "list" else RunProgressSerializer

    @extend_schema(request=None, responses={202: RunProgressSerializer})
    def create(self, request: Request, slug: str) -> Response:
        return Response(self.get_serializer(start_run(self.challenge, self.user)).data, 202)

    @extend_schema(request=RunMoveSerializer)
    def partial_update(self, request: Request, slug: str, pk: int) -> Response:
        run = self.get_object()
        MOVES[self.read(RunMoveSerializer)["state"]](run, self.user)
        return Response(self.get_serializer(run).data)

    @extend_schema(responses=FailureSerializer(many=True), filters=False)
    @action(["get"], detail=True)
    def failures(self, request: Request, slug: str, pk: int) -> Response:
        if self.access.hides_teams:
            raise PermissionDenied
        page: Any = self.paginate_queryset(run_failures(self.get_object()))
        return self.get_paginated_response(FailureSerializer(page, many=True).data)
