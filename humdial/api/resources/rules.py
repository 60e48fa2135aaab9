from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.exceptions import PermissionDenied
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.domain.departures import REASON_CHARACTERS, disqualify_team, reinstate_team, withdraw_team
from challenge.domain.requirements import set_requirements
from challenge.models import Challenge, Departure, Role
from challenge.storage.consistency import lock
from humdial.api.base import ChallengeResource
from humdial.api.fields import ReasonSerializer
from scoring.domain.appeals.filing import set_appeal_window


class RulesSerializer(serializers.ModelSerializer[Challenge]):
    class Meta:
        model = Challenge
        fields = ["requires_description", "requires_image_digest", "appeals_close", "max_appeals"]


class Rules(ChallengeResource):
    title = _("Rules")
    summaries = {
        "retrieve": _("Read what a hand-in must come with, and when appeals close"),
        "partial_update": _("Change these rules (organizers)"),
    }
    roles = (Role.ORGANIZER, Role.TEAM)
    shows_teams = False
    serializer_class = RulesSerializer

    def retrieve(self, request: Request, slug: str) -> Response:
        return Response(RulesSerializer(self.challenge).data)

    @transaction.atomic
    def partial_update(self, request: Request, slug: str) -> Response:
        if not self.access.can_organize:
            raise PermissionDenied
        challenge, body = lock(self.challenge), self.read(RulesSerializer, partial=True)
        description, digest, closes, most = (
            body.get(key, getattr(challenge, key)) for key in RulesSerializer.Meta.fields
        )
        set_requirements(challenge, description, digest, self.user)
        set_appeal_window(challenge, closes, most, self.user)
        return Response(RulesSerializer(challenge).data)


class DepartureSerializer(serializers.ModelSerializer[Departure]):
    status = serializers.CharField(source="team.status", help_text="disqualified or withdrawn")

    class Meta:
        model = Departure
        fields = ["team", "status", "reason", "by_team", "created_at"]


class NewDepartureSerializer(serializers.Serializer[Any]):
    team = serializers.IntegerField(required=False, help_text="Organizers name it. A team member's is their own.")
    disqualify = serializers.BooleanField(default=False, help_text="Otherwise the team withdraws. Organizers only.")
    reason = serializers.CharField(max_length=REASON_CHARACTERS, help_text="An organizer's is published.")


class Departures(ListModelMixin, ChallengeResource):
    title = _("Rules")
    summaries = {
        "list": _("List the teams that are out; a team sees itself"),
        "create": _("Disqualify or withdraw a team; a team can withdraw itself"),
        "reinstate": _("Reinstate a team (organizers)"),
    }
    roles = (Role.ORGANIZER, Role.TEAM)
    scope = "team__challenge"
    queryset = Departure.objects.select_related("team").order_by("team")
    serializer_class = DepartureSerializer
    lookup_field = "team_id"

    def get_queryset(self) -> QuerySet[Departure]:
        departures = super().get_queryset()
        if getattr(self, "swagger_fake_view", False) or self.access.can_inspect:
            return departures
        return departures.filter(team=self.access.team_id)

    @extend_schema(request=NewDepartureSerializer, responses={201: DepartureSerializer})
    def create(self, request: Request, slug: str) -> Response:
        body, own = self.read(NewDepartureSerializer), self.access.team_id
        by_team = not self.access.can_organize
        if by_team and (body["disqualify"] or body.get("team", own) != own):
            raise PermissionDenied
        if not by_team and "team" not in body:
            raise serializers.ValidationError({"team": serializers.Field.default_error_messages["required"]})
        team = get_object_or_404(self.challenge.teams, pk=body.get("team", own))
        if body["disqualify"]:
            disqualify_team(team, body["reason"], self.user)
        else:
            withdraw_team(team, body["reason"], self.user, by_team=by_team)
        return Response(DepartureSerializer(team.departure).data, 201)

    @extend_schema(request=ReasonSerializer, responses={204: None})
    @action(["post"], detail=True, roles=(Role.ORGANIZER,))
    def reinstate(self, request: Request, slug: str, team_id: int) -> Response:
        team = get_object_or_404(self.challenge.teams, pk=team_id)
        reinstate_team(team, self.read(ReasonSerializer)["reason"], self.user)
        return Response(status=204)
