from typing import Any

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.storage.consistency import lock
from humdial.api.base import ChallengeResource, Resource
from judging.domain.judge_progress import JudgeStanding, list_judges
from judging.domain.judge_settings import key_after_change, save_judge
from judging.domain.judges import MOST_REPEATS, add_comparison, make_official
from judging.models import Judge


class JudgeSerializer(serializers.ModelSerializer[Judge]):
    class Meta:
        model = Judge
        fields = [
            "id",
            "name",
            "url",
            "model",
            "key",
            "takes_audio",
            "temperature",
            "max_tokens",
            "parameters",
            "concurrency",
            "timeout",
            "tries",
        ]
        extra_kwargs = {"key": {"write_only": True}, "name": {"validators": []}}


class Judges(ListModelMixin, Resource):
    title = _("Judges")
    summaries = {
        "list": _("List the site's judges (site administrators)"),
        "create": _("Add a judge (site administrators)"),
        "partial_update": _("Change a judge (site administrators)"),
    }
    queryset = Judge.objects.filter(kind=Judge.Kind.ENDPOINT, from_environment=False)
    serializer_class = JudgeSerializer

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        self.require_administrator()

    def create(self, request: Request) -> Response:
        judge = Judge(**self.read(JudgeSerializer))
        save_judge(judge, self.user)
        return Response(JudgeSerializer(judge).data, 201)

    def partial_update(self, request: Request, pk: int) -> Response:
        found, body = self.get_object(), self.read(JudgeSerializer, partial=True)
        with transaction.atomic():  # The fields that it does not name must keep another's change.
            judge = lock(found)
            if "key" not in body:
                body["key"] = key_after_change(judge, body.get("url", judge.url), "")
            for name, value in body.items():
                setattr(judge, name, value)
            save_judge(judge, self.user)
        return Response(JudgeSerializer(judge).data)


class StandingSerializer(serializers.Serializer[JudgeStanding]):
    id = serializers.IntegerField(source="judge.pk")
    name = serializers.CharField(source="judge.name")
    model = serializers.CharField(source="judge.model", allow_blank=True)
    official_tasks = serializers.ListField(child=serializers.CharField())
    scored = serializers.IntegerField()
    tokens = serializers.IntegerField()


class AppointmentSerializer(serializers.Serializer[Any]):
    judge = serializers.IntegerField()
    official = serializers.BooleanField(default=True, help_text="If false, it is asked for the audit only.")
    tasks = serializers.ListField(
        child=serializers.CharField(max_length=64), default=list, help_text="By default, all."
    )
    repeats = serializers.IntegerField(default=1, min_value=1, max_value=MOST_REPEATS)


class Appointments(ChallengeResource):
    title = _("Judges")
    summaries = {
        "list": _("List the judges that a challenge can use"),
        "create": _("Make a judge official, or add it to the audit"),
    }
    shows_teams = False
    pagination_class = None
    filter_backends = ()
    serializer_class = StandingSerializer

    def list(self, request: Request, slug: str) -> Response:
        return Response([StandingSerializer(standing).data for standing in list_judges(self.challenge)])

    @extend_schema(request=AppointmentSerializer, responses={204: None})
    def create(self, request: Request, slug: str) -> Response:
        body = self.read(AppointmentSerializer)
        usable = [standing.judge.pk for standing in list_judges(self.challenge)]
        judge = get_object_or_404(Judge.objects.filter(pk__in=usable), pk=body["judge"])
        if body["official"]:
            make_official(self.challenge, judge, self.user, body["tasks"])
        if not body["official"] or body["repeats"] > 1:
            add_comparison(self.challenge, judge, body["repeats"], self.user)
        return Response(status=204)
