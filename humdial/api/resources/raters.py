from typing import Any

from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.models import Rater
from annotation.panel.invitations import Invitation, give_link, invite_rater, revoke_link
from annotation.panel.raters import exclude_rater, pause_rater, restore_rater, resume_rater
from challenge.accounts.links import DEFAULT_DAYS, MAX_DAYS, full_url
from humdial.api.base import ChallengeResource
from humdial.api.fields import reason_field
from humdial.api.resources.teams import LinkSerializer


class RaterSerializer(serializers.ModelSerializer[Rater]):
    education = serializers.CharField(read_only=True, help_text="Empty until answered, like the next two.")
    experience = serializers.CharField(read_only=True)
    proficiency = serializers.CharField(read_only=True)
    reason = reason_field()

    class Meta:
        model = Rater
        read_only_fields = [
            "id",
            "name",
            "language",
            "simulated",
            "education",
            "experience",
            "proficiency",
            "consented_at",
        ]
        fields = [*read_only_fields, "state", "reason"]


class NewLinkSerializer(serializers.Serializer[Any]):
    days = serializers.IntegerField(default=DEFAULT_DAYS, min_value=1, max_value=MAX_DAYS)


class NewRaterSerializer(NewLinkSerializer):
    name = serializers.CharField(max_length=200)
    language = serializers.CharField(max_length=20)


class Raters(ListModelMixin, RetrieveModelMixin, ChallengeResource):
    title = _("Raters")
    summaries = {
        "list": _("List the raters"),
        "create": _("Invite a rater"),
        "retrieve": _("Read a rater"),
        "partial_update": _("Pause, exclude or restore a rater"),
        "link": _("Replace a rater's link"),
        "revoke": _("Revoke a rater's link"),
    }
    shows_teams = False
    queryset = Rater.objects.all()
    serializer_class = RaterSerializer
    filterset_fields = ["language", "state"]

    @extend_schema(request=NewRaterSerializer, responses={201: LinkSerializer})
    def create(self, request: Request, slug: str) -> Response:
        return self._invited(invite_rater(self.challenge, **self.read(NewRaterSerializer), by=self.user))

    def partial_update(self, request: Request, slug: str, pk: int) -> Response:
        rater, body = self.get_object(), self.read(RaterSerializer, partial=True)
        state, reason = body.get("state", rater.state), body.get("reason", "")
        if rater.state == Rater.State.EXCLUDED != state:
            restore_rater(rater, reason, by=self.user)
            rater.refresh_from_db()
        if state == Rater.State.EXCLUDED != rater.state:
            exclude_rater(rater, reason, by=self.user)
        elif state == Rater.State.PAUSED != rater.state:
            pause_rater(rater, by=self.user, reason=reason)
        elif state != rater.state:
            resume_rater(rater, by=self.user)
        return Response(RaterSerializer(self.get_object()).data)

    @extend_schema(request=NewLinkSerializer, responses={201: LinkSerializer})
    @action(["post"], detail=True)
    def link(self, request: Request, slug: str, pk: int) -> Response:
        return self._invited(give_link(self.get_object(), **self.read(NewLinkSerializer), by=self.user))

    @extend_schema(responses={204: None})
    @link.mapping.delete
    def revoke(self, request: Request, slug: str, pk: int) -> Response:
        revoke_link(self.get_object(), by=self.user)
        return Response(status=204)

    def _invited(self, invitation: Invitation) -> Response:
        return Response({"id": invitation.rater.pk, "link": full_url(invitation.path, self.request)}, 201)
