from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _
from django_filters import CharFilter, FilterSet
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.common.names import find_named
from challenge.domain.edits import edit_team
from challenge.domain.teams import add_team, count_submission, set_team_status
from challenge.models import Team
from challenge.storage.consistency import lock
from humdial.api.base import ChallengeResource
from humdial.api.fields import reason_field


class TeamSerializer(serializers.ModelSerializer[Team]):
    other_names = serializers.ListField(child=serializers.CharField(max_length=200), required=False)
    submission = serializers.IntegerField(
        source="submission_id", required=False, allow_null=True, help_text="The one that counts."
    )
    reason = reason_field()

    class Meta:
        model = Team
        fields = ["id", "name", "status", "other_names", "architecture_level", "submission", "reason"]


class TeamFilter(FilterSet):
    name = CharFilter(method="filter_name")

    class Meta:
        model = Team
        fields = ["status"]

    def filter_name(self, teams: QuerySet[Team], field: str, name: str) -> QuerySet[Team]:
        team = find_named(name, teams)
        return teams.filter(pk=team.pk) if team else teams.none()


class Teams(ListModelMixin, RetrieveModelMixin, ChallengeResource):
    title = _("Teams")
    summaries = {
        "list": _("List the teams"),
        "create": _("Add a team"),
        "retrieve": _("Read a team"),
        "partial_update": _("Change its status, its names or the submission that counts"),
    }
    queryset = Team.objects.all()
    serializer_class = TeamSerializer
    filterset_class = TeamFilter

    @transaction.atomic
    def create(self, request: Request, slug: str) -> Response:
        body = self.read(TeamSerializer)
        team = add_team(self.challenge, body["name"], body.get("status", Team.Status.RANKED), self.user)
        return Response(self._change(team, body), 201)

    @transaction.atomic
    def partial_update(self, request: Request, slug: str, pk: int) -> Response:
        team = lock(self.get_object())
        return Response(self._change(team, self.read(TeamSerializer, partial=True)))

    def _change(self, team: Team, body: dict[str, Any]) -> Any:
        name, others, level = (
            body.get(key, getattr(team, key)) for key in ("name", "other_names", "architecture_level")
        )
        edit_team(team, name, others, level, self.user)
        if body.get("submission_id") not in (None, team.submission_id):
            count_submission(
                get_object_or_404(team.submissions, pk=body["submission_id"]), self.user, body.get("reason", "")
            )
        set_team_status(team, body.get("status", team.status), self.user, body.get("reason", ""))
        return TeamSerializer(team).data
