from typing import Any

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import DestroyModelMixin, ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.accounts.links import full_url, revoke_links
from challenge.accounts.members import add_member, remove_member
from challenge.domain.mail import send_link
from challenge.models import Membership, Role
from humdial.api.base import IDEMPOTENCY_KEY, ChallengeResource
from humdial.api.fields import LinkSerializer, NewLinkSerializer


class MemberSerializer(serializers.ModelSerializer[Membership]):
    name = serializers.CharField(source="user", read_only=True)
    email = serializers.CharField(source="user.email", read_only=True)

    class Meta:
        model = Membership
        fields = read_only_fields = ["id", "name", "email", "role", "team"]


class NewMemberSerializer(NewLinkSerializer):
    name = serializers.CharField(max_length=200)
    email = serializers.EmailField(default="", allow_blank=True, help_text="For links and announcements.")
    role = serializers.ChoiceField([role.value for role in Role if role not in (Role.RATER, Role.ACTOR)])
    team = serializers.IntegerField(required=False)


class Members(ListModelMixin, DestroyModelMixin, ChallengeResource):
    title = _("Members")
    summaries = {
        "list": _("List who holds a role"),
        "create": _("Invite an organizer, an auditor or a team member"),
        "destroy": _("Take a role away"),
        "link": _("Make a new link for a member, which ends the earlier one"),
        "revoke": _("Revoke a member's link"),
    }
    queryset = Membership.objects.select_related("user").order_by("id")
    serializer_class = MemberSerializer
    filterset_fields = ["role"]

    @extend_schema(request=NewMemberSerializer, responses={201: LinkSerializer}, parameters=[IDEMPOTENCY_KEY])
    def create(self, request: Request, slug: str) -> Response:
        body = self.read(NewMemberSerializer)
        team = get_object_or_404(self.challenge.teams, pk=body["team"]) if "team" in body else None

        def invite() -> dict[str, Any]:
            member = add_member(self.challenge, body["name"], body["role"], team, email=body["email"], by=self.user)
            return self._issue(member, body["days"])

        return Response(self.once(invite), 201)

    @extend_schema(request=NewLinkSerializer, responses={201: LinkSerializer}, parameters=[IDEMPOTENCY_KEY])
    @action(["post"], detail=True)
    def link(self, request: Request, slug: str, pk: int) -> Response:
        member, days = self._find(pk), self.read(NewLinkSerializer)["days"]
        return Response(self.once(lambda: self._issue(member, days)), 201)

    @extend_schema(request=None, responses={204: None})
    @link.mapping.delete
    def revoke(self, request: Request, slug: str, pk: int) -> Response:
        revoke_links(self._find(pk), by=self.user)
        return Response(status=204)

    def perform_destroy(self, instance: Membership) -> None:
        remove_member(instance, by=self.user)

    def _find(self, pk: int) -> Membership:
        """A rater's link has its own route, as their work depends on it."""
        member: Membership = get_object_or_404(self.get_queryset().exclude(role=Role.RATER), pk=pk)
        return member

    def _issue(self, member: Membership, days: int) -> dict[str, Any]:
        return {"id": member.pk, "link": full_url(send_link(member, by=self.user, days=days), self.request)}
