from typing import Any

from django.shortcuts import get_object_or_404
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.exceptions import Throttled
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.accounts.links import MAX_DAYS, find_link, full_url
from challenge.accounts.throttling import WINDOW, admit_sign_up
from challenge.common.problems import InputError
from challenge.domain.events import registrations
from challenge.domain.events.registrations import LINK_DAYS, MAX_MEMBERS, MAX_WAITING, Application, Person
from challenge.models import Event, Registration
from humdial.api.base import IDEMPOTENCY_KEY, Resource
from humdial.api.fields import reason_field
from humdial.api.resources.events import EventResource, names
from humdial.domain.event_page import find_event, list_tracks


class PersonSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=200)
    email = serializers.CharField(max_length=254, default="", allow_blank=True)


class ApplicationSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=200)
    affiliation = serializers.CharField(max_length=200, default="", allow_blank=True)
    tracks = names(max_length=100, default=list, help_text="It may be left out where the event has one track.")
    members = serializers.ListField(child=PersonSerializer(), max_length=MAX_MEMBERS)
    language = serializers.ChoiceField(["en", "zh"], required=False, help_text="Of the team's pages and mail.")


class SignUpSerializer(ApplicationSerializer):
    affiliation = serializers.CharField(max_length=200)
    accept_rules = serializers.BooleanField()
    rules_digest = serializers.CharField(required=False, help_text="As read. It is refused if the rules have changed.")


class TeamListSerializer(serializers.Serializer[Any]):
    teams = serializers.ListField(child=ApplicationSerializer(), min_length=1, max_length=MAX_WAITING)


class SignedUpSerializer(serializers.ModelSerializer[Registration]):
    tracks = names()
    members = PersonSerializer(many=True)

    class Meta:
        model = Registration
        fields = ["name", "affiliation", "tracks", "members"]


class RegistrationSerializer(SignedUpSerializer):
    class Meta:
        model = Registration
        fields = ["id", *SignedUpSerializer.Meta.fields, "state", "reason", "entrant", "accepted_rules", "created_at"]


class ApprovalSerializer(serializers.Serializer[Any]):
    days = serializers.IntegerField(default=LINK_DAYS, min_value=1, max_value=MAX_DAYS)
    ids = serializers.ListField(child=serializers.IntegerField(), min_length=1, max_length=MAX_WAITING)


class DeclineSerializer(serializers.Serializer[Any]):
    reason = reason_field()


class MemberLinkSerializer(serializers.Serializer[Any]):
    team = serializers.CharField()
    name = serializers.CharField()
    email = serializers.CharField(allow_blank=True)
    link = serializers.CharField(help_text="A personal sign-in link. It is shown only this once.")


class ListingSerializer(serializers.Serializer[Any]):
    slug = serializers.CharField(source="challenge.slug")
    name = serializers.CharField(source="challenge.name")
    track = serializers.CharField(source="challenge.track")
    deadline = serializers.DateTimeField(source="challenge.deadline", allow_null=True)
    results = serializers.CharField(allow_blank=True, help_text="The path of its public leaderboard.")


class PublicEventSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(source="event.name")
    description = serializers.CharField(source="event.description", allow_blank=True)
    rules = serializers.CharField(source="event.rules", allow_blank=True)
    rules_digest = serializers.CharField()
    registration_open = serializers.BooleanField(source="event.registration_open")
    challenges = ListingSerializer(many=True)


def application_of(body: dict[str, Any], language: str = "", file: str = "") -> Application:
    members = [Person(**person) for person in body["members"]]
    return Application(body["name"], body["affiliation"], members, body["tracks"], body.get("language", language), file)


class PublicEvent(Resource):
    title = _("Event")
    summaries = {
        "retrieve": _("Read an event's public page, with no token"),
        "create": _("Sign a team up, with no token"),
    }
    permission_classes = [AllowAny]
    serializer_class = PublicEventSerializer

    def retrieve(self, request: Request, event_slug: str) -> Response:
        event = find_event(event_slug, request.user)
        listings = [listing for track in list_tracks(event, request.user).values() for listing in track]
        page = {"event": event, "rules_digest": registrations.rules_digest(event), "challenges": listings}
        return Response(PublicEventSerializer(page).data)

    @extend_schema(request=SignUpSerializer, responses={201: SignedUpSerializer})
    def create(self, request: Request, event_slug: str) -> Response:
        event, body = get_object_or_404(Event, slug=event_slug, is_public=True), self.read(SignUpSerializer)
        if not body["accept_rules"]:
            raise InputError("A team has to accept the rules.")
        if not admit_sign_up(request.META.get("REMOTE_ADDR", "")):
            raise Throttled(WINDOW.total_seconds())
        made = registrations.sign_up(
            event, application_of(body, get_language() or ""), shown_rules=body.get("rules_digest")
        )
        return Response(SignedUpSerializer(made).data, 201)


class Registrations(ListModelMixin, RetrieveModelMixin, EventResource):
    summaries = {
        "list": _("List the registrations"),
        "retrieve": _("Read a registration"),
        "import_list": _("Import a list of teams"),
        "approve": _("Approve registrations, and get their members' links"),
        "decline": _("Decline a registration"),
    }
    queryset = Registration.objects.all()
    serializer_class = RegistrationSerializer
    filterset_fields = ["state"]

    @extend_schema(request=TeamListSerializer, responses={201: RegistrationSerializer(many=True)})
    @action(["post"], detail=False, url_path="import", url_name="import", pagination_class=None, filter_backends=[])
    def import_list(self, request: Request, slug: str) -> Response:
        teams = enumerate(self.read(TeamListSerializer)["teams"])
        applications = [application_of(team, file=f"teams.{number}") for number, team in teams]
        made = registrations.import_teams(self.event, applications, by=self.user)
        return Response(RegistrationSerializer(made, many=True).data, 201)

    @extend_schema(
        request=ApprovalSerializer, responses={201: MemberLinkSerializer(many=True)}, parameters=[IDEMPOTENCY_KEY]
    )
    @action(["post"], detail=False, pagination_class=None, filter_backends=[])
    def approve(self, request: Request, slug: str) -> Response:
        body = self.read(ApprovalSerializer)
        paths = self.once(lambda: registrations.approve(self.event, **body, by=self.user))
        links = [
            {"team": link.membership.team, "name": link.user, "email": link.user.email, "link": full_url(path, request)}
            for path in paths
            if (link := find_link(path)) and link.membership
        ]
        return Response(MemberLinkSerializer(links, many=True).data, 201)

    @extend_schema(request=DeclineSerializer)
    @action(["post"], detail=True)
    def decline(self, request: Request, slug: str, pk: int) -> Response:
        registration = self.get_object()
        registrations.decline(registration, **self.read(DeclineSerializer), by=self.user)
        return Response(RegistrationSerializer(registration).data)
