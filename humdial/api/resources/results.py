"""Figures. They have the keys of the JSON export, and may gain more."""

from typing import Any

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.models import Challenge
from challenge.storage.consistency import read_challenge
from humdial.api.base import ChallengeResource
from humdial.api.errors import ProblemSerializer
from scoring.domain.audit.corrected_formats import corrected_json
from scoring.domain.differences.comparison import Choice, Outcome
from scoring.domain.differences.teams import compare_in_challenge
from scoring.domain.evidence import gather_snapshot
from scoring.domain.exports.formats import FORMATS, find_format
from scoring.domain.exports.live_record import gather_record
from scoring.domain.exports.record import Record
from scoring.domain.exports.sheets import SHEETS
from scoring.domain.releases.stored import release_record
from scoring.domain.result_formats import leaderboard_json
from scoring.domain.results_cache import current_results
from scoring.views.exports import attachment


class RowSerializer(serializers.Serializer[Any]):
    team = serializers.CharField()
    status = serializers.CharField()
    final = serializers.FloatField(allow_null=True)
    rank = serializers.IntegerField(allow_null=True)
    interval = serializers.ListField(child=serializers.FloatField(), allow_null=True)
    rank_range = serializers.ListField(child=serializers.IntegerField(), allow_null=True)
    provisional = serializers.BooleanField()
    withheld = serializers.CharField(allow_null=True)


class MarkedSerializer(serializers.Serializer[Any]):
    simulated = serializers.BooleanField(read_only=True)
    synthetic = serializers.BooleanField(read_only=True, help_text="A speech model voiced the test set.")


def marks_of(challenge: Challenge) -> dict[str, bool]:
    """Every answer with scores has these, as it may be passed on alone."""
    return {"simulated": challenge.simulated, "synthetic": challenge.synthetic}


class LeaderboardSerializer(MarkedSerializer):
    leaderboard = RowSerializer(many=True)
    protocol_warnings = ProblemSerializer(many=True)


class GroupsSerializer(MarkedSerializer):
    groups = serializers.ListField(child=serializers.DictField())


class CorrectedSerializer(MarkedSerializer):
    corrected = serializers.DictField(allow_null=True, help_text="Null until people have audited enough.")


class PairSerializer(serializers.Serializer[Any]):
    first = serializers.IntegerField(help_text="The id of the team that serves as the reference.")
    second = serializers.IntegerField(help_text="The id of the team that is compared with it.")
    column = serializers.ListField(child=serializers.CharField(), default=list)
    language = serializers.CharField(default="")
    tolerance = serializers.FloatField(default=0)
    ignore_doubts = serializers.BooleanField(default=False)


class ComparisonSerializer(MarkedSerializer):
    first = serializers.CharField()
    second = serializers.CharField()
    language = serializers.CharField(allow_null=True)
    outcome = serializers.ChoiceField([each.value for each in Outcome])
    columns = serializers.ListField(child=serializers.DictField())
    items = serializers.ListField(child=serializers.DictField())
    warnings = serializers.ListField(child=serializers.CharField())


class ExportedReleaseSerializer(serializers.Serializer[Any]):
    release = serializers.IntegerField(
        required=False, min_value=1, max_value=2**31, help_text="Its number. By default, the results as they stand."
    )


class Figures(ChallengeResource):
    title = _("Results")
    summaries = {
        "leaderboard": _("Read the leaderboard as it stands"),
        "compare": _("Compare two teams on the same items"),
        "agreement": _("Read the raters' agreement, by study, language and dimension"),
        "calibration": _("Read the audit of each judge against the raters"),
        "corrected": _("Read the leaderboard as people would have scored it"),
        "export": _("Download an export"),
    }

    @extend_schema(responses=LeaderboardSerializer)
    def leaderboard(self, request: Request, slug: str) -> Response:
        warnings = [ProblemSerializer(problem).data for problem in self.challenge.protocol_warnings]
        return self._figures(**leaderboard_json(current_results(self.challenge).results), protocol_warnings=warnings)

    @extend_schema(parameters=[PairSerializer], responses=ComparisonSerializer)
    def compare(self, request: Request, slug: str) -> Response:
        query = PairSerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        asked = query.validated_data
        first, second = (get_object_or_404(self.challenge.teams, pk=asked[side]) for side in ("first", "second"))
        choice = Choice(asked["column"], asked["language"], asked["tolerance"], asked["ignore_doubts"])
        return Response(compare_in_challenge(first, second, choice).as_json())

    @extend_schema(responses=GroupsSerializer)
    def agreement(self, request: Request, slug: str) -> Response:
        return self._figures(groups=[group.as_json() for group in self._record().agreements])

    @extend_schema(responses=GroupsSerializer)
    def calibration(self, request: Request, slug: str) -> Response:
        return self._figures(groups=[group.as_json() for group in self._record().calibrations])

    @extend_schema(responses=CorrectedSerializer)
    def corrected(self, request: Request, slug: str) -> Response:
        record = self._record()
        return self._figures(corrected=corrected_json(record.results, record.corrected))

    @extend_schema(
        parameters=[
            OpenApiParameter("suffix", str, "path", enum=list(FORMATS)),
            OpenApiParameter("sheet", str, enum=list(SHEETS), description="For CSV."),
            ExportedReleaseSerializer,
        ],
        responses={(200, "*/*"): OpenApiTypes.ANY},
    )
    def export(self, request: Request, slug: str, suffix: str) -> FileResponse:
        chosen = find_format(suffix, request.query_params.get("sheet", ""))
        query = ExportedReleaseSerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        if number := query.validated_data.get("release"):
            record = release_record(get_object_or_404(self.challenge.releases, number=number))
            return attachment(record, chosen, chosen.file_name(f"{slug}-release-{number}-results", suffix))
        record = gather_record(self.challenge, details=chosen.needs_details)
        return attachment(record, chosen, chosen.file_name(slug, suffix))

    def _record(self) -> Record:
        with read_challenge(self.challenge) as challenge:
            return Record(challenge.name, challenge.protocol_source, gather_snapshot(challenge, audit=True))

    def _figures(self, **figures: Any) -> Response:
        return Response({**marks_of(self.challenge), **figures})
