from typing import Any

from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from humdial.api.base import ChallengeResource
from humdial.api.errors import ProblemSerializer
from humdial.api.fields import MessageField
from humdial.api.resources.challenges import PROTOCOL_CHARACTERS, version_header
from scoring.domain.amendments import Amendment, Outcome, TeamEffect, preview_amendment


class ProtocolSourceSerializer(serializers.Serializer[Any]):
    protocol_source = serializers.CharField(max_length=PROTOCOL_CHARACTERS, trim_whitespace=False, help_text="TOML")


class OutcomeSerializer(serializers.Serializer[Outcome]):
    final = serializers.FloatField(allow_null=True)
    rank = serializers.IntegerField(allow_null=True)
    provisional = serializers.BooleanField()
    withheld = MessageField(allow_null=True)


class TeamEffectSerializer(serializers.Serializer[TeamEffect]):
    team = serializers.CharField()
    before = OutcomeSerializer()
    after = OutcomeSerializer()


class AmendmentSerializer(serializers.Serializer[Amendment]):
    changes = serializers.ListField(child=MessageField())
    effects = serializers.ListField(child=MessageField(), help_text="Empty if no score or evidence is affected.")
    verdicts_out_of_force = serializers.IntegerField()
    verdicts_back_in_force = serializers.IntegerField()
    measurements_out_of_force = serializers.IntegerField()
    ratings_out_of_force = serializers.IntegerField()
    ratings_under_old_rubric = serializers.IntegerField()
    removes_testset = serializers.BooleanField()
    teams = TeamEffectSerializer(many=True)
    protocol_warnings = ProblemSerializer(many=True, source="warnings")


class ProtocolText(ChallengeResource):
    title = _("Challenges")
    summaries = {
        "retrieve": _("Read its protocol"),
        "preview": _("See what another protocol would do to the scores, without saving it"),
    }
    serializer_class = ProtocolSourceSerializer

    def retrieve(self, request: Request, slug: str) -> Response:
        return Response(ProtocolSourceSerializer(self.challenge).data, headers=version_header(self.challenge))

    @extend_schema(responses=AmendmentSerializer)
    def preview(self, request: Request, slug: str) -> Response:
        amendment = preview_amendment(self.challenge, self.read(ProtocolSourceSerializer)["protocol_source"])
        return Response(AmendmentSerializer(amendment).data, headers=version_header(self.challenge))
