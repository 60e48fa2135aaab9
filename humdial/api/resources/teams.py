from typing import Any

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.mixins import DestroyModelMixin, ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.accounts.links import DEFAULT_DAYS, MAX_DAYS, full_url, issue_link
from challenge.accounts.members import add_member, remove_member
from challenge.editing import edit_team
from challenge.models import Membership, Role, Team
from challenge.teams import add_team, count_submission, set_team_status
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
    filterset_fields = ["name", "status"]

    @transaction.atomic
    def create(self, request: Request, slug: str) -> Response:
        body = self.read(TeamSerializer)
        team = add_team(self.challenge, body["name"], body.get("status", Team.Status.RANKED), self.user)
        return Response(self._change(team, body), 201)

    @transaction.atomic
    def partial_update(self, request: Request, slug: str, pk: int) -> Response:
        return Response(self._change(self.get_object(), self.read(TeamSerializer, partial=True)))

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


class MemberSerializer(serializers.ModelSerializer[Membership]):
    name = serializers.CharField(source="user", read_only=True)

    class Meta:
        model = Membership
        fields = read_only_fields = ["id", "name", "role", "team"]


class NewMemberSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=200)
    role = serializers.ChoiceField([role.value for role in Role if role != Role.RATER])
    team = serializers.IntegerField(required=False)
    days = serializers.IntegerField(default=DEFAULT_DAYS, min_value=1, max_value=MAX_DAYS)


class LinkSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    link = serializers.CharField(help_text="A personal sign-in link. It is shown only this once.")


class Members(ListModelMixin, DestroyModelMixin, ChallengeResource):
    title = _("Members")
    summaries = {
        "list": _("List who holds a role"),
        "create": _("Invite an organizer, an auditor or a team member"),
        "destroy": _("Take a role away"),
    }
    queryset = Membership.objects.select_related("user").order_by("id")
    serializer_class = MemberSerializer
    filterset_fields = ["role"]

    @extend_schema(request=NewMemberSerializer, responses={201: LinkSerializer})
    @transaction.atomic
    def create(self, request: Request, slug: str) -> Response:
        body = self.read(NewMemberSerializer)
        team = get_object_or_404(self.challenge.teams, pk=body["team"]) if "team" in body else None
        member = add_member(self.challenge, body["name"], body["role"], team, by=self.user)
        return Response(
            {"id": member.pk, "link": full_url(issue_link(member, by=self.user, days=body["days"]), request)}, 201
        )

    def perform_destroy(self, instance: Membership) -> None:
        remove_member(instance, by=self.user)
