"""The results of side-by-side tests, and tie-breaks."""

from typing import Any

from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.models import Study
from humdial.api.base import ChallengeResource
from scoring.domain.comparison_evidence import state_of
from scoring.domain.comparisons import tie_breaks
from scoring.domain.comparisons.formats import comparison_json
from scoring.domain.comparisons.live import study_results
from scoring.maths.comparisons.planning import recommend
from scoring.models import TieBreak


class PreferencesSerializer(serializers.Serializer[Study]):
    id = serializers.IntegerField(help_text="That of the study.")
    simulated = serializers.BooleanField(source="challenge.simulated")
    synthetic = serializers.BooleanField(source="challenge.synthetic")
    results = serializers.SerializerMethodField(help_text="As in the JSON export.")

    def get_results(self, study: Study) -> dict[str, Any]:
        return comparison_json(study_results(study))


class Preferences(ListModelMixin, RetrieveModelMixin, ChallengeResource):
    title = _("Results")
    summaries = {
        "list": _("List the results of the side-by-side tests"),
        "retrieve": _("Read the results of a side-by-side test"),
    }
    queryset = Study.objects.filter(purpose=Study.Purpose.COMPARISON)
    serializer_class = PreferencesSerializer


class TieBreakSerializer(serializers.ModelSerializer[TieBreak]):
    state = serializers.SerializerMethodField(help_text="running, complete, declared or abandoned")

    class Meta:
        model = TieBreak
        fields = read_only_fields = ["number", "study", "teams", "state", "created_at", "declared_at"]

    def get_state(self, tie_break: TieBreak) -> str:
        return state_of(tie_break)


class TieSerializer(serializers.Serializer[Any]):
    teams = serializers.ListField(child=serializers.IntegerField(), min_length=2, max_length=100)
    dimension = serializers.CharField(default=tie_breaks.QUESTION, max_length=64)


class NewTieBreakSerializer(TieSerializer):
    raters = serializers.IntegerField(required=False, help_text="Chooses a plan. By default, the recommended one.")


class PairPlanSerializer(serializers.Serializer[Any]):
    raters = serializers.IntegerField(help_text="For each language.")
    items = serializers.IntegerField(help_text="For each pair.")
    ratings_per_trial = serializers.IntegerField()
    answers = serializers.IntegerField()
    hours = serializers.FloatField()
    least_share = serializers.FloatField(help_text="The least true share of wins that it finds four times in five.")


class TiePlansSerializer(serializers.Serializer[Any]):
    plans = PairPlanSerializer(many=True)
    recommended = PairPlanSerializer()


class TieBreaks(ListModelMixin, RetrieveModelMixin, ChallengeResource):
    title = _("Results")
    summaries = {
        "list": _("List the tie-breaks, abandoned ones included"),
        "retrieve": _("Read a tie-break"),
        "plans": _("Say how many raters and hours a tie-break needs"),
        "create": _("Plan the tie-break"),
        "declare": _("Declare the outcome"),
    }
    queryset = TieBreak.objects.select_related("study").defer("answers")
    serializer_class = TieBreakSerializer
    lookup_field = "number"

    @extend_schema(request=TieSerializer, responses=TiePlansSerializer)
    @action(detail=False, methods=["post"])
    def plans(self, request: Request, slug: str) -> Response:
        body = self.read(TieSerializer)
        plans = tie_breaks.propose_tie_break(self.challenge, body["teams"], body["dimension"]).plans
        return Response(TiePlansSerializer({"plans": plans, "recommended": recommend(plans)}).data)

    @extend_schema(request=NewTieBreakSerializer)
    def create(self, request: Request, slug: str) -> Response:
        body = self.read(NewTieBreakSerializer)
        proposal = tie_breaks.propose_tie_break(self.challenge, body["teams"], body["dimension"])
        raters = body.get("raters", recommend(proposal.plans).raters)
        made = tie_breaks.start_tie_break(self.challenge, proposal, raters, body["dimension"], by=self.user)
        return Response(TieBreakSerializer(made).data, 201)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def declare(self, request: Request, slug: str, number: int) -> Response:
        tie_break = self.get_object()
        tie_breaks.declare_outcome(tie_break, by=self.user)
        return Response(TieBreakSerializer(tie_break).data)
