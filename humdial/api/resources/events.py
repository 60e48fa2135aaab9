from typing import Any

from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.domain.panel.invitations import raters_to_share, share_raters
from annotation.models import Rater
from challenge.domain.events.entrants import edit_entrant, members_of, tracks_entered
from challenge.domain.events.joining import create_event, events_organized_by, join_event, plan_joining
from challenge.domain.events.settings import TEXT_CHARACTERS, edit_event
from challenge.models import Challenge, Entrant, Event, Team
from humdial.api.base import ChallengeResource


def names(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(max_length=200), **options)


class EventChallengeSerializer(serializers.ModelSerializer[Challenge]):
    class Meta:
        model = Challenge
        fields = read_only_fields = ["slug", "name", "track"]


class EventSerializer(serializers.Serializer[Any]):
    slug = serializers.CharField(read_only=True)
    name = serializers.CharField(max_length=200)
    description = serializers.CharField(max_length=TEXT_CHARACTERS, allow_blank=True)
    rules = serializers.CharField(max_length=TEXT_CHARACTERS, allow_blank=True)
    is_public = serializers.BooleanField()
    registration_open = serializers.BooleanField()
    challenges = EventChallengeSerializer(many=True, read_only=True)


class NewEventSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=200)
    track = serializers.CharField(max_length=200, default="", help_text="By default the challenge's name.")


class JoinPreviewSerializer(serializers.Serializer[Any]):
    event = serializers.SlugField(max_length=80)
    track = serializers.CharField(max_length=200, default="", help_text="By default the challenge's name.")


class JoinSerializer(JoinPreviewSerializer):
    digest = serializers.CharField(max_length=64, help_text="The preview's. Nothing is done if that is out of date.")


class TeamMatchSerializer(serializers.Serializer[Any]):
    team = serializers.CharField()
    members = names()
    entrant = serializers.CharField()
    entrant_members = names()


class GainedRoleSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(source="user")
    role = serializers.CharField()


class EndingLinkSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(source="user")


class JoinPlanSerializer(serializers.Serializer[Any]):
    track = serializers.CharField()
    matched = TeamMatchSerializer(many=True)
    new = names(help_text="Teams that the event does not have yet.")
    entering = names(help_text="Teams of the track that are added to the challenge.")
    staff = GainedRoleSerializer(many=True, help_text="Who gains a role in every challenge of the event.")
    ending = EndingLinkSerializer(many=True, help_text="Links whose maker organizes neither side.")
    digest = serializers.CharField()


class EventResource(ChallengeResource):
    """What belongs to the challenge's event. It is the same through each of the event's challenges."""

    title = _("Event")
    scope = "event__challenges"

    @property
    def event(self) -> Event:
        if self.challenge.event is None:
            raise Http404
        return self.challenge.event


class OwnEvent(EventResource):
    summaries = {
        "retrieve": _("Read the challenge's event"),
        "create": _("Begin an event with this challenge"),
        "partial_update": _("Change the event's page, rules or registration"),
        "preview": _("Show what putting the challenge into an event would change"),
        "join": _("Put this challenge into an event"),
    }
    serializer_class = EventSerializer

    def retrieve(self, request: Request, slug: str) -> Response:
        return Response(EventSerializer(self.event).data)

    @extend_schema(request=NewEventSerializer, responses={201: EventSerializer})
    def create(self, request: Request, slug: str) -> Response:
        event = create_event(challenge=self.challenge, **self.read(NewEventSerializer), by=self.user)
        return Response(EventSerializer(event).data, 201)

    def partial_update(self, request: Request, slug: str) -> Response:
        event = edit_event(self.event, self.user, **self.read(EventSerializer, partial=True))
        return Response(EventSerializer(event).data)

    @extend_schema(request=JoinPreviewSerializer, responses=JoinPlanSerializer)
    def preview(self, request: Request, slug: str) -> Response:
        body = self.read(JoinPreviewSerializer)
        plan = plan_joining(self._named(body), self.challenge, body["track"], self.user)
        return Response(JoinPlanSerializer(plan).data)

    @extend_schema(request=JoinSerializer, responses=JoinPlanSerializer)
    def join(self, request: Request, slug: str) -> Response:
        body = self.read(JoinSerializer)
        plan = join_event(self._named(body), self.challenge, body["track"], self.user, shown=body["digest"])
        return Response(JoinPlanSerializer(plan).data)

    def _named(self, body: dict[str, Any]) -> Event:
        return get_object_or_404(events_organized_by(self.user), slug=body["event"])


class EntrantTeamSerializer(serializers.ModelSerializer[Team]):
    challenge = serializers.CharField(source="challenge.slug", read_only=True)

    class Meta:
        model = Team
        fields = read_only_fields = ["id", "challenge"]


class EntrantEditSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=200)
    affiliation = serializers.CharField(max_length=200, allow_blank=True)
    tracks = names(max_length=100)


class EntrantSerializer(serializers.ModelSerializer[Entrant]):
    tracks = serializers.SerializerMethodField()
    members = serializers.SerializerMethodField()
    teams = EntrantTeamSerializer(many=True, read_only=True)

    class Meta:
        model = Entrant
        fields = read_only_fields = ["id", "name", "affiliation", "tracks", "members", "teams"]

    def get_tracks(self, entrant: Entrant) -> list[str]:
        return tracks_entered(entrant)

    def get_members(self, entrant: Entrant) -> list[str]:
        return list(map(str, members_of(entrant)))


class Entrants(ListModelMixin, RetrieveModelMixin, EventResource):
    summaries = {
        "list": _("List the event's teams"),
        "retrieve": _("Read a team of the event"),
        "partial_update": _("Change a team's name, affiliation or tracks over the event"),
    }
    queryset: QuerySet[Entrant] = Entrant.objects.prefetch_related("teams__challenge", "teams__memberships__user")
    serializer_class = EntrantSerializer

    @extend_schema(request=EntrantEditSerializer)
    def partial_update(self, request: Request, slug: str, pk: int) -> Response:
        edit_entrant(self.get_object(), **self.read(EntrantEditSerializer, partial=True), actor=self.user)
        return Response(EntrantSerializer(self.get_object()).data)


class EventRaterSerializer(serializers.ModelSerializer[Rater]):
    class Meta:
        model = Rater
        fields = read_only_fields = ["id", "name", "language"]


class SharedRatersSerializer(serializers.Serializer[Any]):
    ids = serializers.ListField(child=serializers.IntegerField(), max_length=1000)


class EventRaters(EventResource):
    summaries = {
        "list": _("List the event's raters who are not on this panel"),
        "create": _("Add raters of the event to this panel"),
    }
    shows_teams = False
    serializer_class = EventRaterSerializer
    pagination_class = None
    filter_backends = []

    def list(self, request: Request, slug: str) -> Response:
        return Response(EventRaterSerializer(raters_to_share(self.challenge), many=True).data)

    @extend_schema(request=SharedRatersSerializer, responses={201: EventRaterSerializer(many=True)})
    def create(self, request: Request, slug: str) -> Response:
        added = share_raters(self.challenge, self.read(SharedRatersSerializer)["ids"], by=self.user)
        return Response(EventRaterSerializer(added, many=True).data, 201)
