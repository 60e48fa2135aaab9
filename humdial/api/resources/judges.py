from typing import Any

from django.db import transaction
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.storage.consistency import lock
from humdial.api.base import ChallengeResource, Resource
from humdial.api.fields import MessageField
from judging.domain.judge_progress import JudgeStanding, list_judges
from judging.domain.judge_settings import key_after_change, save_judge
from judging.domain.judges import MOST_REPEATS, add_comparison, make_official
from judging.domain.trials import Outcome, TrialResult, last_trial, start_trial
from judging.models import Judge

JUDGE_ID = OpenApiParameter("id", int, "path", description="The judge's.")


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


class TestedPairSerializer(serializers.Serializer[Outcome]):
    language = serializers.CharField()
    flaw = MessageField(source="pair.flaw", help_text="What is wrong with the bad reply.")
    good = serializers.FloatField(allow_null=True, help_text="The good reply's score. Null if it could not be read.")
    bad = serializers.FloatField(allow_null=True)
    told_apart = serializers.BooleanField()


class JudgeTestSerializer(serializers.Serializer[TrialResult]):
    running = serializers.BooleanField()
    complete = serializers.BooleanField()
    passed = serializers.BooleanField()
    told_apart = serializers.IntegerField()
    total = serializers.IntegerField()
    wait = MessageField(allow_null=True, help_text="Why it waits for another try.")
    error = MessageField(source="trial.error", allow_null=True)
    outcomes = TestedPairSerializer(many=True)


class Appointments(ChallengeResource):
    title = _("Judges")
    summaries = {
        "list": _("List the judges that a challenge can use"),
        "create": _("Make a judge official, or add it to the audit"),
        "start_test": _("Test whether a judge tells good replies from bad ones"),
        "test": _("Read a judge's last test with its present settings"),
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
        judge = self._usable_judge(body["judge"])
        if body["official"]:
            make_official(self.challenge, judge, self.user, body["tasks"])
        if not body["official"] or body["repeats"] > 1:
            add_comparison(self.challenge, judge, body["repeats"], self.user)
        return Response(status=204)

    @extend_schema(parameters=[JUDGE_ID], responses=JudgeTestSerializer)
    @action(["get"], detail=True)
    def test(self, request: Request, slug: str, pk: int) -> Response:
        if (result := last_trial(self._usable_judge(pk))) is None:
            raise Http404
        return Response(JudgeTestSerializer(result).data)

    @extend_schema(parameters=[JUDGE_ID], request=None, responses={202: JudgeTestSerializer})
    @test.mapping.post
    def start_test(self, request: Request, slug: str, pk: int) -> Response:
        judge = self._usable_judge(pk)
        start_trial(judge)
        return Response(JudgeTestSerializer(last_trial(judge)).data, 202)

    def _usable_judge(self, pk: int) -> Judge:
        usable = [standing.judge.pk for standing in list_judges(self.challenge)]
        return get_object_or_404(Judge.objects.filter(pk__in=usable), pk=pk)
