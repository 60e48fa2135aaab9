from typing import Any

from django.utils.translation import gettext_lazy as _
from django_filters import CharFilter, FilterSet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from challenge import models
from challenge.domain.rulings import rule_on_language
from humdial.api.base import ChallengeResource
from humdial.api.fields import IdFilter, MessageField, ReasonSerializer
from humdial.api.resources.verdicts import DecisionSerializer, VerdictSerializer
from judging.domain.verdicts import overrule
from scoring.domain.audit.flag_decisions import decide_flag
from scoring.domain.audit.reply_flags import flag_replies


class ResponseSerializer(serializers.ModelSerializer[models.Response]):
    language = serializers.CharField(source="item.language", read_only=True)
    task = serializers.CharField(source="item.task", read_only=True)
    key = serializers.CharField(source="item.key", read_only=True)

    class Meta:
        model = models.Response
        fields = read_only_fields = [
            "id",
            "team",
            "item",
            "language",
            "task",
            "key",
            "content",
            "audio",
            "faults",
            "current",
        ]


class ResponseFilter(FilterSet):
    team = IdFilter()
    language = CharFilter("item__language")
    task = CharFilter("item__task")
    key = CharFilter("item__key")

    class Meta:
        model = models.Response
        fields = ["current"]


class RulingSerializer(ReasonSerializer):
    wrong = serializers.BooleanField()


class OverrulingSerializer(ReasonSerializer):
    scores = serializers.DictField(allow_empty=False, help_text="By dimension.")


class FlaggedReplySerializer(serializers.Serializer[Any]):
    response = serializers.IntegerField()
    team = serializers.CharField()
    item = serializers.CharField()
    kind = MessageField(source="sign.kind")
    phrase = serializers.CharField(source="sign.phrase")
    excerpt = serializers.CharField(source="sign.excerpt")
    dismissal = DecisionSerializer(allow_null=True)


class FlagDecisionSerializer(ReasonSerializer):
    dismissed = serializers.BooleanField(default=True, help_text="False raises the flag again.")


class Responses(ListModelMixin, ChallengeResource):
    title = _("Submissions")
    summaries = {
        "list": _("List the replies, with their faults"),
        "language": _("Rule on whether a reply is in the wrong language"),
        "overrule": _("Overrule the judge's scores or label"),
        "flags": _("List the replies that speak to the judge or repeat its rubric"),
        "flag": _("Dismiss a reply's flag, or raise it again"),
    }
    scope = "team__challenge"
    queryset = models.Response.objects.select_related("item")
    serializer_class = ResponseSerializer
    filterset_class = ResponseFilter

    @extend_schema(request=RulingSerializer)
    @action(["post"], detail=True)
    def language(self, request: Request, slug: str, pk: int) -> Response:
        reply = self.get_object()
        rule_on_language(reply, actor=self.user, **self.read(RulingSerializer))
        return Response(ResponseSerializer(reply).data)

    @extend_schema(request=OverrulingSerializer, responses={201: VerdictSerializer})
    @action(["post"], detail=True)
    def overrule(self, request: Request, slug: str, pk: int) -> Response:
        verdict = overrule(self.get_object(), author=self.user, **self.read(OverrulingSerializer))
        return Response(VerdictSerializer(verdict).data, 201)

    @extend_schema(responses=FlaggedReplySerializer(many=True))
    @action(["get"], detail=False, filterset_class=None)
    def flags(self, request: Request, slug: str) -> Response:
        page = self.paginate_queryset(flag_replies(self.challenge))
        return self.get_paginated_response(FlaggedReplySerializer(page, many=True).data)

    @extend_schema(request=FlagDecisionSerializer, responses=FlaggedReplySerializer)
    @action(["post"], detail=True)
    def flag(self, request: Request, slug: str, pk: int) -> Response:
        reply = self.get_object()
        decide_flag(reply, author=self.user, **self.read(FlagDecisionSerializer))
        return Response(FlaggedReplySerializer(flag_replies(self.challenge, reply)[0]).data)
