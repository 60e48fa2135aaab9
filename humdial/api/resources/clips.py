"""A study's clips: the queue of problems, decisions about a clip, and example clips."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Prefetch, QuerySet
from django.http import Http404
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _
from django_filters import CharFilter, FilterSet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.domain.blinding.cards import present_clip
from annotation.domain.blinding.sounds import open_sound
from annotation.domain.panel import clips as decisions
from annotation.domain.sides import organizers_order, sides_of, to_shown
from annotation.models import Clip, Exclusion, Kind, ProblemReport
from challenge.ui.audio_responses import serve_audio
from humdial.api.base import ChallengeResource
from humdial.api.fields import IdFilter, ReasonSerializer

CLIPS = Clip.objects.filter(lead=None).select_related("study__challenge").order_by("id")


class ClipSerializer(serializers.ModelSerializer[Clip]):
    responses = serializers.SerializerMethodField(
        help_text="The reply's id. For a trial, those of its sides in the order of `expected`; null for a control."
    )
    expected = serializers.SerializerMethodField(help_text="By dimension, the right answer to an example or a check.")
    excluded_because = serializers.SerializerMethodField()

    class Meta:
        model = Clip
        fields = read_only_fields = [
            *("id", "study", "item", "responses", "language", "kind", "state", "dimensions"),
            *("taken", "extra_ratings", "expected", "feedback", "excluded_because"),
        ]

    def get_responses(self, clip: Clip) -> list[int | None]:
        return [None if side.control else side.response_id for side in _sides(clip)]

    def get_expected(self, clip: Clip) -> dict[str, Any]:
        if clip.kind == Kind.REAL:
            return {}
        sides = _sides(clip)
        return to_shown(clip.study, sides, {side.pk: side.expected for side in sides})

    def get_excluded_because(self, clip: Clip) -> str | None:
        return next((each.reason for each in clip.exclusions.all() if each.lifted_at is None), None)


def _sides(clip: Clip) -> Sequence[Clip]:
    return sides_of(clip, organizers_order(clip))


class RequeuedSerializer(serializers.Serializer[Any]):
    stranded = serializers.BooleanField(help_text="No other rater can be given it until you invite one.")


class RestoredSerializer(serializers.Serializer[Any]):
    reopened = serializers.IntegerField(help_text="Reports that wait for a decision again.")


class MoreRatingsSerializer(serializers.Serializer[Any]):
    count = serializers.IntegerField(default=decisions.MORE_RATINGS, min_value=1, max_value=100)


class ClipFilter(FilterSet):
    study = IdFilter()
    item = IdFilter()
    response = IdFilter()
    language = CharFilter()

    class Meta:
        model = Clip
        fields = ["kind", "state"]


class ClipResource(ChallengeResource):
    title = _("Clips")
    scope = "study__challenge"
    queryset = CLIPS.prefetch_related(Prefetch("exclusions", Exclusion.objects.filter(lifted_at=None)))
    serializer_class = ClipSerializer
    filterset_class = ClipFilter


class Clips(ListModelMixin, RetrieveModelMixin, ClipResource):
    summaries = {
        "list": _("List the clips of all studies"),
        "retrieve": _("Read a clip"),
        "audio": _("Download its audio as raters hear it"),
        "requeue": _("Dismiss its reports, and hand it to other raters"),
        "exclude": _("Exclude it and its ratings"),
        "restore": _("Undo its exclusion"),
        "more_ratings": _("Ask for more ratings of it"),
    }

    @extend_schema(
        parameters=[OpenApiParameter("part", str, description="By default `reply`. A trial has `side-0`, `side-1`…")],
        responses={(200, "audio/*"): OpenApiTypes.BINARY},
    )
    @action(["get"], detail=True)
    def audio(self, request: Request, slug: str, pk: int) -> HttpResponseBase:
        clip = self.get_object()
        card = present_clip(clip.study, clip, names=(), order=organizers_order(clip))
        if (sound := card.sound_of(request.query_params.get("part", "reply"))) is None:
            raise Http404
        return serve_audio(request._request, open_sound(sound))

    @extend_schema(request=ReasonSerializer, responses=RequeuedSerializer)
    @action(["post"], detail=True)
    def requeue(self, request: Request, slug: str, pk: int) -> Response:
        clip = self.get_object()
        decisions.requeue_clip(clip, **self.read(ReasonSerializer), by=self.user)
        return Response({"stranded": decisions.is_stranded(clip)})

    @extend_schema(request=ReasonSerializer)
    @action(["post"], detail=True)
    def exclude(self, request: Request, slug: str, pk: int) -> Response:
        decisions.exclude_clip(self.get_object(), **self.read(ReasonSerializer), by=self.user)
        return Response(ClipSerializer(self.get_object()).data)

    @extend_schema(request=ReasonSerializer, responses=RestoredSerializer)
    @action(["post"], detail=True)
    def restore(self, request: Request, slug: str, pk: int) -> Response:
        reopened = decisions.restore_clip(self.get_object(), **self.read(ReasonSerializer), by=self.user)
        return Response({"reopened": reopened})

    @extend_schema(request=MoreRatingsSerializer, responses=MoreRatingsSerializer)
    @action(["post"], detail=True, url_path="more-ratings")
    def more_ratings(self, request: Request, slug: str, pk: int) -> Response:
        count = decisions.ask_for_more(self.get_object(), **self.read(MoreRatingsSerializer), by=self.user)
        return Response({"count": count})


class NewExampleSerializer(serializers.Serializer[Any]):
    clip = serializers.IntegerField(min_value=1, max_value=2**31)
    kind = serializers.ChoiceField([Kind.PRACTICE.value, Kind.GOLD.value], default=Kind.PRACTICE.value)
    expected = serializers.DictField(help_text="By dimension, the right answer.")
    feedback = serializers.CharField(default="", allow_blank=True, max_length=1000)


class ExampleClips(ListModelMixin, ClipResource):
    summaries = {
        "list": _("List the example clips"),
        "create": _("Make an example clip from a clip"),
        "destroy": _("Remove an example clip"),
    }

    def get_queryset(self) -> QuerySet[Clip]:
        return decisions.only_example_clips(super().get_queryset())

    @extend_schema(request=NewExampleSerializer, responses={201: ClipSerializer})
    def create(self, request: Request, slug: str) -> Response:
        body = self.read(NewExampleSerializer)
        clip = get_object_or_404(super().get_queryset(), pk=body.pop("clip"))
        return Response(ClipSerializer(decisions.add_example_clip(clip, **body, by=self.user)).data, 201)

    def destroy(self, request: Request, slug: str, pk: int) -> Response:
        decisions.remove_example_clip(self.get_object(), by=self.user)
        return Response(status=204)


class ProblemReportSerializer(serializers.ModelSerializer[ProblemReport]):
    study = serializers.IntegerField(source="assignment.study_id", read_only=True)
    clip = serializers.IntegerField(source="assignment.clip_id", read_only=True)
    rater = serializers.IntegerField(source="assignment.rater_id", read_only=True)

    class Meta:
        model = ProblemReport
        fields = read_only_fields = [
            *("id", "study", "clip", "rater", "problem", "note", "created_at"),
            *("state", "reason", "resolved_at"),
        ]


class ProblemReportFilter(FilterSet):
    study = IdFilter("assignment__study")
    clip = IdFilter("assignment__clip")
    rater = IdFilter("assignment__rater")

    class Meta:
        model = ProblemReport
        fields = ["state", "problem"]


class ProblemReports(ListModelMixin, ChallengeResource):
    title = _("Clips")
    summaries = {"list": _("List the problems that raters reported")}
    scope = "assignment__study__challenge"
    queryset = ProblemReport.objects.select_related("assignment")
    serializer_class = ProblemReportSerializer
    filterset_class = ProblemReportFilter
