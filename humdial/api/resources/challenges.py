from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.http import parse_etags, quote_etag
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.accounts.access import access_to, challenges_of
from challenge.common.text import digest_of
from challenge.domain.challenges import create_challenge, replace_protocol
from challenge.domain.deadlines import MAX_ATTEMPTS, set_submission_rules
from challenge.domain.edits import rename_challenge
from challenge.domain.team_inputs import hold_back
from challenge.models import Challenge, LogEntry
from challenge.protocol import builtin_protocols, read_protocol_source
from challenge.storage.consistency import lock
from humdial.api.base import ChallengeResource, Resource
from humdial.api.errors import ProblemSerializer, error_response
from humdial.api.fields import MessageField, reason_field

PROTOCOL_CHARACTERS = 1_000_000
IF_MATCH = OpenApiParameter(
    "If-Match", location="header", description="The ETag that you read. The answer is 412 if it has changed since."
)


class ChallengeSerializer(serializers.ModelSerializer[Challenge]):
    protocol = serializers.CharField(source="protocol.name", read_only=True)
    event = serializers.CharField(source="event.slug", read_only=True, allow_null=True)
    languages = serializers.ListField(source="protocol.languages", child=serializers.CharField(), read_only=True)
    protocol_warnings = ProblemSerializer(many=True, read_only=True)

    class Meta:
        model = Challenge
        fields = read_only_fields = [
            "slug",
            "name",
            "protocol",
            "protocol_warnings",
            "languages",
            "simulated",
            "synthetic",
            "deadline",
            "deadline_zone",
            "max_attempts",
            "held_back",
            "event",
            "track",
        ]


class NewChallengeSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=200)
    protocol = serializers.ChoiceField(builtin_protocols(), required=False)
    protocol_source = serializers.CharField(required=False, max_length=PROTOCOL_CHARACTERS, help_text="TOML")
    simulated = serializers.BooleanField(default=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("protocol" in attrs) == ("protocol_source" in attrs):
            raise serializers.ValidationError(_("Give either protocol or protocol_source."))
        return attrs


class ChallengeChangeSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=200)
    deadline = serializers.DateTimeField(allow_null=True)
    deadline_zone = serializers.CharField(max_length=64)
    max_attempts = serializers.IntegerField(min_value=1, max_value=MAX_ATTEMPTS)
    held_back = serializers.BooleanField(help_text="While it is, teams get no inputs and hand nothing in.")
    protocol_source = serializers.CharField(max_length=PROTOCOL_CHARACTERS, trim_whitespace=False, help_text="TOML")
    reason = reason_field()


def version_header(challenge: Challenge) -> dict[str, str]:
    """The ETag header. It changes with anything that a PATCH can change."""
    values = [challenge.name, challenge.deadline_zone, challenge.max_attempts, challenge.protocol_source]
    deadline = challenge.deadline and challenge.deadline.timestamp()
    return {"ETag": quote_etag(digest_of([*values, deadline, challenge.held_back]))}


class Challenges(ListModelMixin, Resource):
    title = _("Challenges")
    summaries = {
        "list": _("List the challenges in which you have a role"),
        "create": _("Create a challenge (site administrators)"),
        "retrieve": _("Read a challenge"),
        "partial_update": _("Change its name, deadline, attempts or protocol"),
    }
    queryset = Challenge.objects.none()
    serializer_class = ChallengeSerializer
    lookup_field = lookup_value_converter = "slug"

    def get_queryset(self) -> QuerySet[Challenge]:
        return (
            challenges_of(self.user).select_related("event") if self.user.is_authenticated else Challenge.objects.none()
        )

    @extend_schema(request=NewChallengeSerializer)
    def create(self, request: Request) -> Response:
        self.require_administrator()
        body = self.read(NewChallengeSerializer)
        source = body.get("protocol_source") or read_protocol_source(body["protocol"])
        challenge = create_challenge(body["name"], source, self.user, simulated=body["simulated"])
        return Response(ChallengeSerializer(challenge).data, 201)

    def retrieve(self, request: Request, slug: str) -> Response:
        challenge = self.get_object()
        return Response(ChallengeSerializer(challenge).data, headers=version_header(challenge))

    @extend_schema(request=ChallengeChangeSerializer, parameters=[IF_MATCH])
    @transaction.atomic
    def partial_update(self, request: Request, slug: str) -> Response:
        challenge = lock(self.get_object())
        if not access_to(challenge, self.user).can_organize:
            raise PermissionDenied
        # A proxy that compresses the answer marks the tag as weak.
        seen = {tag.removeprefix("W/") for tag in parse_etags(request.headers.get("If-Match", "*"))}
        if not seen & {"*", version_header(challenge)["ETag"]}:
            return error_response(412, gettext("The challenge was changed since you read it. Read it again."))
        body = self.read(ChallengeChangeSerializer, partial=True)
        rename_challenge(challenge, body.get("name", challenge.name), self.user)
        deadline, zone, attempts = (
            body.get(key, getattr(challenge, key)) for key in ("deadline", "deadline_zone", "max_attempts")
        )
        set_submission_rules(challenge, deadline, zone, attempts, self.user)
        hold_back(challenge, body.get("held_back", challenge.held_back), self.user)
        if "protocol_source" in body:
            replace_protocol(challenge, body["protocol_source"], self.user, body.get("reason", ""))
        return Response(ChallengeSerializer(challenge).data, headers=version_header(challenge))


class LogEntrySerializer(serializers.ModelSerializer[LogEntry]):
    actor = serializers.CharField(allow_null=True, read_only=True)
    message = MessageField()
    link = serializers.CharField(source="message.link", default="", read_only=True)

    class Meta:
        model = LogEntry
        fields = read_only_fields = ["id", "created_at", "actor", "action", "message", "reason", "link"]


class Log(ListModelMixin, ChallengeResource):
    title = _("Challenges")
    summaries = {"list": _("Read the audit log")}
    queryset = LogEntry.objects.select_related("actor")
    serializer_class = LogEntrySerializer
    filterset_fields = ["action"]
