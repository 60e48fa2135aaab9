from typing import Any

from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.mixins import RetrieveModelMixin
from rest_framework.response import Response

from challenge.common.problems import Report
from challenge.models import Job
from challenge.ui.tags.text import say
from humdial.api.base import ChallengeResource
from humdial.api.errors import ProblemSerializer

_REPORTS = ("problems", "warnings")  # keys of a result that hold problems


class JobSerializer(serializers.ModelSerializer[Job]):
    finished = serializers.BooleanField(read_only=True)
    result = serializers.SerializerMethodField()
    problems = serializers.SerializerMethodField()

    class Meta:
        model = Job
        fields = read_only_fields = ["id", "kind", "state", "finished", "done", "total", "result", "problems"]

    def get_result(self, job: Job) -> dict[str, Any]:
        found = {key: value for key, value in (job.result or {}).items() if key not in _REPORTS}
        if "column_notes" in found:
            found["column_notes"] = list(map(say, found["column_notes"]))
        return {key: say(value) if key == "summary" else value for key, value in found.items()}

    @extend_schema_field(ProblemSerializer(many=True))
    def get_problems(self, job: Job) -> Any:
        stored = [*job.problems, *(problem for key in _REPORTS for problem in (job.result or {}).get(key, []))]
        return [ProblemSerializer(problem).data for problem in Report.from_json(stored).problems]


def queued(job: Job) -> Response:
    return Response(JobSerializer(job).data, 202)


class Jobs(RetrieveModelMixin, ChallengeResource):
    title = _("Jobs")
    summaries = {"retrieve": _("Follow an import or a release until it has finished")}
    queryset = Job.objects.filter(run=None)
    serializer_class = JobSerializer
