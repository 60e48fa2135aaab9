from typing import Any

from django.db import transaction
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.common.problems import Report
from challenge.storage.consistency import lock
from driving.domain.drives import estimate_drive, move_drive, start_drive
from driving.domain.system_tests import SystemTest, last_test, start_test
from driving.domain.systems import new_system, remove_system, save_system, systems_for, user_players
from driving.models import Drive, LiveSystem
from driving.models.systems import COMMAND
from driving.views.systems import serve_test_audio
from humdial.api.base import ChallengeResource, Resource
from humdial.api.errors import ProblemSerializer
from humdial.api.fields import MessageField
from humdial.api.schema import DOWNLOAD_RESPONSES


class SystemSerializer(serializers.ModelSerializer[LiveSystem]):
    class Meta:
        model = LiveSystem
        exclude = ["test", "created_at"]
        extra_kwargs: dict[str, Any] = {
            "name": {"validators": []},
            **{name: {"write_only": True} for name in LiveSystem.KEYS},
        }


class Systems(ListModelMixin, Resource):
    title = _("Live systems")
    summaries = {
        "list": _("List the site's live systems (site administrators)"),
        "create": _("Add a live system (site administrators)"),
        "partial_update": _("Change a live system (site administrators)"),
        "destroy": _("Remove a live system (site administrators)"),
    }
    queryset = LiveSystem.objects.exclude(kind=COMMAND)
    serializer_class = SystemSerializer

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        self.require_administrator()

    def create(self, request: Request) -> Response:
        body = self.read(SystemSerializer)
        return Response(_save(new_system(body["kind"]), body), 201)

    def partial_update(self, request: Request, pk: int) -> Response:
        found, body = self.get_object(), self.read(SystemSerializer, partial=True)
        with transaction.atomic():  # The fields that it does not name must keep another's change.
            return Response(_save(lock(found), body))

    def destroy(self, request: Request, pk: int) -> Response:
        remove_system(self.get_object())
        return Response(status=204)


def _save(system: LiveSystem, body: dict[str, Any]) -> Any:
    keys = {name: body.pop(name) for name in LiveSystem.KEYS if name in body}
    for name, value in body.items():
        setattr(system, name, value)
    save_system(system, keys)
    return SystemSerializer(system).data


class SystemTestSerializer(serializers.Serializer[SystemTest]):
    running = serializers.BooleanField()
    outdated = serializers.BooleanField(help_text="The system's settings have changed since.")
    error = MessageField(allow_null=True)
    reply = serializers.DictField(allow_null=True, help_text="Its text, the seconds of its speech, and what it took.")


class OfferedSystemSerializer(serializers.ModelSerializer[LiveSystem]):
    test = serializers.SerializerMethodField()

    class Meta:
        model = LiveSystem
        fields = read_only_fields = ["id", "name", "kind", "model", "concurrency", "test"]

    @extend_schema_field(SystemTestSerializer(allow_null=True))
    def get_test(self, system: LiveSystem) -> Any:
        return (result := last_test(system)) and SystemTestSerializer(result).data


class EstimateSerializer(serializers.Serializer[Any]):
    total = serializers.IntegerField(help_text="Takes: dialogues or recordings.")
    seconds_to_send = serializers.FloatField(help_text="Of the user's audio.")


class OfferedSystems(ChallengeResource):
    title = _("Live systems")
    summaries = {
        "list": _("List the live systems that suit a challenge"),
        "estimate": _("See how much audio a drive would send"),
        "test": _("Test a live system with one spoken question"),
        "test_audio": _("Hear what it said in its last test"),
    }
    shows_teams = False
    pagination_class = None
    filter_backends = ()
    serializer_class = OfferedSystemSerializer

    def list(self, request: Request, slug: str) -> Response:
        return Response([OfferedSystemSerializer(system).data for system in systems_for(self.challenge)])

    @extend_schema(responses=EstimateSerializer)
    @action(["get"], detail=True)
    def estimate(self, request: Request, slug: str, pk: int) -> Response:
        return Response(EstimateSerializer(estimate_drive(self.challenge, get_object_or_404(LiveSystem, pk=pk))).data)

    @extend_schema(request=None, responses={202: SystemTestSerializer})
    @action(["post"], detail=True)
    def test(self, request: Request, slug: str, pk: int) -> Response:
        return Response(SystemTestSerializer(start_test(get_object_or_404(LiveSystem, pk=pk))).data, 202)

    @extend_schema(responses=DOWNLOAD_RESPONSES)
    @action(["get"], detail=True, url_path="test/audio")
    def test_audio(self, request: Request, slug: str, pk: int) -> HttpResponseBase:
        return serve_test_audio(request, get_object_or_404(LiveSystem, pk=pk))


class DriveSerializer(serializers.ModelSerializer[Drive]):
    last_problem = MessageField(allow_null=True)
    problems = serializers.SerializerMethodField()

    class Meta:
        model = Drive
        exclude = ["token", "job", "started_by"]

    @extend_schema_field(ProblemSerializer(many=True))
    def get_problems(self, drive: Drive) -> Any:
        return [ProblemSerializer(problem).data for problem in Report.from_json(drive.problems).problems]


class NewDriveSerializer(serializers.Serializer[Any]):
    system = serializers.IntegerField()
    team = serializers.IntegerField(help_text="It gets the replies as its next version.")
    simulated_user = serializers.IntegerField(required=False, help_text="For interactive dialogues: a cascade's id.")


class DriveMoveSerializer(serializers.Serializer[Any]):
    state = serializers.ChoiceField(["running", "paused", "cancelled"])
    give_up = serializers.BooleanField(default=False, help_text="Takes that fail once more become missing replies.")


class Drives(ListModelMixin, RetrieveModelMixin, ChallengeResource):
    title = _("Live systems")
    summaries = {
        "list": _("List the drives"),
        "create": _("Drive a live system through the test set, as a team"),
        "retrieve": _("Follow a drive's progress"),
        "partial_update": _("Pause, resume or cancel a drive"),
    }
    scope = "team__challenge"
    queryset = Drive.objects.all()
    serializer_class = DriveSerializer
    filterset_fields = ["state"]

    @extend_schema(request=NewDriveSerializer, responses={202: DriveSerializer})
    def create(self, request: Request, slug: str) -> Response:
        body = self.read(NewDriveSerializer)
        system = get_object_or_404(LiveSystem, pk=body["system"])
        team = get_object_or_404(self.challenge.teams, pk=body["team"])
        user = get_object_or_404(user_players(), pk=body["simulated_user"]) if "simulated_user" in body else None
        return Response(DriveSerializer(start_drive(system, team, self.user, user)).data, 202)

    @extend_schema(request=DriveMoveSerializer)
    def partial_update(self, request: Request, slug: str, pk: int) -> Response:
        drive = self.get_object()
        move_drive(drive, actor=self.user, **self.read(DriveMoveSerializer))
        return Response(DriveSerializer(drive).data)
