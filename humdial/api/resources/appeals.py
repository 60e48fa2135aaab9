from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.exceptions import PermissionDenied
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.models import Role
from humdial.api.base import ChallengeResource
from scoring.domain.appeals.decisions import answer_appeal, judge_again, overrule_on_appeal
from scoring.domain.appeals.filing import file_appeal
from scoring.models import Appeal
from scoring.models.appeals import APPEAL_CHARACTERS


class AppealSerializer(serializers.ModelSerializer[Appeal]):
    team = serializers.IntegerField(source="response.team_id")
    release = serializers.IntegerField(source="release.number")
    item = serializers.CharField(source="item_name", help_text="Its name in the team's feedback.")
    state = serializers.CharField(help_text="open, judging, answered, overruled or rejudged")
    response = serializers.SerializerMethodField(help_text="The contested reply. A team gets null.")
    answer = serializers.SerializerMethodField()

    class Meta:
        model = Appeal
        fields = ["number", "team", "release", "item", "response", "text", "created_at"]
        fields += ["state", "answer", "before", "after", "decided_at"]

    def get_response(self, appeal: Appeal) -> int | None:
        """Ids follow the order of the test set, which would tell a team the scenario of a blind item."""
        return appeal.response_id if self.context["view"].access.can_inspect else None

    def get_answer(self, appeal: Appeal) -> str:
        return appeal.answer if appeal.is_decided else ""


class NewAppealSerializer(serializers.Serializer[Any]):
    item = serializers.CharField(max_length=300, help_text="Its name in the team's feedback.")
    text = serializers.CharField(max_length=APPEAL_CHARACTERS)


class AppealAnswerSerializer(serializers.Serializer[Any]):
    answer = serializers.CharField(max_length=APPEAL_CHARACTERS, help_text="Only this team reads it.")


class AppealOverrulingSerializer(AppealAnswerSerializer):
    scores = serializers.DictField(child=serializers.JSONField(), help_text="By dimension key.")


class Appeals(ListModelMixin, RetrieveModelMixin, ChallengeResource):
    title = _("Appeals")
    summaries = {
        "list": _("List the appeals; a team sees its own"),
        "create": _("Contest an item of your team's feedback"),
        "retrieve": _("Read an appeal"),
        "answer": _("Answer it, and change no score (organizers)"),
        "overrule": _("Answer it, and overrule the judge (organizers)"),
        "judge": _("Answer it, and have the reply judged again (organizers)"),
    }
    roles = (Role.ORGANIZER, Role.TEAM)
    queryset = Appeal.objects.select_related("response", "release").defer("release__results", "release__fingerprint")
    serializer_class = AppealSerializer
    lookup_field = "number"

    def get_queryset(self) -> QuerySet[Appeal]:
        appeals = super().get_queryset()
        if getattr(self, "swagger_fake_view", False) or self.access.can_inspect:
            return appeals
        return appeals.filter(response__team=self.access.team_id)

    @extend_schema(request=NewAppealSerializer, responses={201: AppealSerializer})
    def create(self, request: Request, slug: str) -> Response:
        if self.access.team_id is None:
            raise PermissionDenied
        team = get_object_or_404(self.challenge.teams, pk=self.access.team_id)
        return self._reply(file_appeal(team, by=self.user, **self.read(NewAppealSerializer)), 201)

    @extend_schema(request=AppealAnswerSerializer)
    @action(["post"], detail=True, roles=(Role.ORGANIZER,))
    def answer(self, request: Request, slug: str, number: int) -> Response:
        return self._reply(answer_appeal(self.get_object(), by=self.user, **self.read(AppealAnswerSerializer)))

    @extend_schema(request=AppealOverrulingSerializer)
    @action(["post"], detail=True, roles=(Role.ORGANIZER,))
    def overrule(self, request: Request, slug: str, number: int) -> Response:
        return self._reply(overrule_on_appeal(self.get_object(), by=self.user, **self.read(AppealOverrulingSerializer)))

    @extend_schema(request=AppealAnswerSerializer, responses={202: AppealSerializer})
    @action(["post"], detail=True, roles=(Role.ORGANIZER,))
    def judge(self, request: Request, slug: str, number: int) -> Response:
        return self._reply(judge_again(self.get_object(), by=self.user, **self.read(AppealAnswerSerializer)), 202)

    def _reply(self, appeal: Appeal, status: int = 200) -> Response:
        return Response(self.get_serializer(appeal).data, status)
