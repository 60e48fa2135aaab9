from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied
from rest_framework.mixins import DestroyModelMixin, ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.domain import announcements
from challenge.domain.mail import read_outbox
from challenge.models import Announcement, Role
from humdial.api.base import IDEMPOTENCY_KEY, ChallengeResource
from humdial.api.errors import ProblemSerializer
from humdial.api.fields import MessageField


class AnnouncementSerializer(serializers.ModelSerializer[Announcement]):
    subject = MessageField()
    body = MessageField()
    whole_event = serializers.SerializerMethodField()

    class Meta:
        model = Announcement
        fields = read_only_fields = ["id", "subject", "body", "link", "team", "whole_event", "created_at"]

    def get_whole_event(self, announcement: Announcement) -> bool:
        return announcement.event_id is not None


class NewAnnouncementSerializer(serializers.Serializer[Any]):
    subject = serializers.CharField(max_length=announcements.SUBJECT_CHARACTERS)
    body = serializers.CharField(max_length=announcements.BODY_CHARACTERS, default="", allow_blank=True)
    team = serializers.IntegerField(required=False, help_text="For this team alone.")
    whole_event = serializers.BooleanField(default=False)


class UnsentMailSerializer(serializers.Serializer[Any]):
    to = serializers.CharField(source="payload.to")
    subject = serializers.CharField(source="payload.subject")
    problems = ProblemSerializer(source="report.problems", many=True)


class OutboxSerializer(serializers.Serializer[Any]):
    waiting = serializers.IntegerField()
    trouble = UnsentMailSerializer(allow_null=True, help_text="A waiting message whose last try failed.")
    refused = UnsentMailSerializer(many=True, help_text="The latest 50 that will not be tried again.")


class Announcements(ListModelMixin, DestroyModelMixin, ChallengeResource):
    title = _("Announcements")
    summaries = {
        "list": _("List the announcements. A team gets its own."),
        "create": _("Announce something"),
        "destroy": _("Take an announcement out of the portal"),
    }
    roles = (Role.ORGANIZER, Role.TEAM)
    queryset = Announcement.objects.all()
    serializer_class = AnnouncementSerializer

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        if self.action != "list" and not self.access.allows(Role.ORGANIZER, request.method or ""):
            raise PermissionDenied

    def get_queryset(self) -> QuerySet[Announcement]:
        if getattr(self, "swagger_fake_view", False):
            return Announcement.objects.none()
        if self.access.can_inspect:
            return announcements.announcements_in(self.challenge)
        return announcements.announcements_for(self.challenge, self.access.team_id)

    @extend_schema(
        request=NewAnnouncementSerializer, responses={201: AnnouncementSerializer}, parameters=[IDEMPOTENCY_KEY]
    )
    def create(self, request: Request, slug: str) -> Response:
        body = self.read(NewAnnouncementSerializer)
        if "team" in body:
            body["team"] = get_object_or_404(self.challenge.teams, pk=body["team"])

        def post() -> Any:
            return AnnouncementSerializer(announcements.post_announcement(self.challenge, **body, by=self.user)).data

        return Response(self.once(post), 201)

    def perform_destroy(self, instance: Announcement) -> None:
        announcements.remove_announcement(instance, by=self.user)


class Outbox(ChallengeResource):
    title = _("Announcements")
    summaries = {"retrieve": _("Read what mail has not gone out")}
    serializer_class = OutboxSerializer

    def retrieve(self, request: Request, slug: str) -> Response:
        return Response(OutboxSerializer(read_outbox(self.challenge)).data)
