"""A judge on the pairs of side-by-side tests."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.common.problems import InputError
from humdial.api.base import ChallengeResource
from humdial.api.resources.results import MarkedSerializer, marks_of
from humdial.api.resources.runs import RunProgressSerializer
from scoring.domain.audit.pairs import askable_judges, audit_pairs, start_pair_run


class PairAuditsSerializer(MarkedSerializer):
    audits = serializers.ListField(child=serializers.DictField())


class PairRunSerializer(serializers.Serializer[Any]):
    study = serializers.IntegerField(min_value=1, max_value=2**62)
    judge = serializers.CharField(max_length=200, help_text="Its name.")


class JudgedPairs(ChallengeResource):
    title = _("Results")
    summaries = {
        "retrieve": _("Read how judges answered the pairs of side-by-side tests"),
        "create": _("Ask a judge about a test's pairs, in both orders"),
    }
    serializer_class = PairRunSerializer

    @extend_schema(responses=PairAuditsSerializer)
    def retrieve(self, request: Request, slug: str) -> Response:
        audits = [each.as_json() for each in audit_pairs(self.challenge)]
        return Response({**marks_of(self.challenge), "audits": audits})

    @extend_schema(request=PairRunSerializer, responses={202: RunProgressSerializer})
    def create(self, request: Request, slug: str) -> Response:
        body, judges = self.read(PairRunSerializer), {judge.name: judge for judge in askable_judges()}
        study = get_object_or_404(self.challenge.studies, pk=body["study"])
        if body["judge"] not in judges:
            raise InputError("The judges that can be asked are: %(known)s.", known=", ".join(judges) or "–")
        run = start_pair_run(study, judges[body["judge"]], self.user)
        return Response(RunProgressSerializer(run, context={"view": self}).data, 202)
