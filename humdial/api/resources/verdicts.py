from typing import Any

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _
from django_filters import FilterSet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.domain.uploads import consume_source
from humdial.api.base import ChallengeResource
from humdial.api.errors import ProblemSerializer
from humdial.api.fields import IdFilter, MessageField, ReasonSerializer
from humdial.api.resources.uploads import PackageSerializer, package_origin
from judging.domain.verdict_files.imports import import_verdicts
from judging.domain.withdrawals import withdraw_verdict
from judging.models import Verdict


class DecisionSerializer(serializers.Serializer[Any]):
    author = serializers.CharField(allow_null=True)
    reason = serializers.CharField()
    created_at = serializers.DateTimeField()


class VerdictSerializer(serializers.ModelSerializer[Verdict]):
    problem = MessageField(allow_null=True)
    withdrawal = DecisionSerializer(allow_null=True, read_only=True)

    class Meta:
        model = Verdict
        fields = read_only_fields = [
            "id",
            "response",
            "judge",
            "source",
            "status",
            "repeat",
            "scores",
            "reasons",
            "comment",
            "problem",
            "model",
            "settings",
            "prompt",
            "raw_reply",
            "created_at",
            "withdrawal",
        ]


class VerdictFilter(FilterSet):
    team = IdFilter("response__team")
    response = IdFilter()
    judge = IdFilter()

    class Meta:
        model = Verdict
        fields = ["status", "source"]


class VerdictImportSerializer(PackageSerializer):
    team = serializers.IntegerField()
    language = serializers.CharField(default="", allow_blank=True, max_length=16)
    judge_name = serializers.CharField(default="", allow_blank=True, max_length=200)
    audit_only = serializers.BooleanField(default=False)
    version = serializers.CharField(
        default="", allow_blank=True, max_length=16, help_text="Which package was judged: its number, or `current`."
    )


class ImportedVerdictsSerializer(serializers.Serializer[Any]):
    added = serializers.IntegerField()
    unchanged = serializers.IntegerField()
    held_back = serializers.IntegerField()
    summary = MessageField()
    warnings = ProblemSerializer(many=True)


class Verdicts(ListModelMixin, ChallengeResource):
    title = _("Judges")
    summaries = {
        "list": _("List the verdicts, failures included"),
        "create": _("Import the output of the organisers' scripts"),
        "withdraw": _("Withdraw an overruling, or the import that a verdict came with"),
    }
    scope = "response__team__challenge"
    queryset = Verdict.objects.select_related("withdrawal__author").order_by("id")
    serializer_class = VerdictSerializer
    filterset_class = VerdictFilter

    @extend_schema(request=VerdictImportSerializer, responses={200: ImportedVerdictsSerializer})
    def create(self, request: Request, slug: str) -> Response:
        body = self.read(VerdictImportSerializer)
        team = get_object_or_404(self.challenge.teams, pk=body["team"])
        choices = {name: body[name] for name in ("language", "judge_name", "audit_only", "version")}
        with consume_source(package_origin(self, body)) as source:
            imported = import_verdicts(team, source.path, name=source.name, by=self.user, **choices)
        return Response(ImportedVerdictsSerializer(imported).data)

    @extend_schema(request=ReasonSerializer)
    @action(["post"], detail=True)
    def withdraw(self, request: Request, slug: str, pk: int) -> Response:
        withdraw_verdict(self.get_object(), author=self.user, **self.read(ReasonSerializer))
        return Response(VerdictSerializer(self.get_object()).data)
