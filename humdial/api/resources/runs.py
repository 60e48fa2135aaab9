from typing import Any

from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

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
    failed = serializers.IntegerField()
    summary = MessageField(allow_null=True)


class RunSerializer(serializers.ModelSerializer[Run]):
    error = MessageField(allow_null=True)
    notes = serializers.ListField(child=MessageField(), read_only=True)

    class Meta:
        model = Run
        fields = read_only_fields = ["id", "state", "error", "notes", "created_at", "finished_at"]


class RunProgressSerializer(RunSerializer):
    stages = serializers.SerializerMethodField()

    class Meta(RunSerializer.Meta):
        fields = [*RunSerializer.Meta.fields, "stages"]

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
    }
    shows_teams = False
    queryset = Run.objects.all()
    filterset_fields = ["state"]

    def get_serializer_class(self) -> type[RunSerializer]:
        return RunSerializer if self.action == "list" else RunProgressSerializer

    @extend_schema(request=None, responses={202: RunProgressSerializer})
    def create(self, request: Request, slug: str) -> Response:
        return Response(RunProgressSerializer(start_run(self.challenge, self.user)).data, 202)

    @extend_schema(request=RunMoveSerializer)
    def partial_update(self, request: Request, slug: str, pk: int) -> Response:
        run = self.get_object()
        MOVES[self.read(RunMoveSerializer)["state"]](run, self.user)
        return Response(RunProgressSerializer(run).data)
