from typing import Any

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _
from django_filters import CharFilter, FilterSet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.domain.exchange.jobs import IMPORT, queue_import
from annotation.domain.panel.lifecycle import SETTINGS, change_settings, close_study, open_study, pause_study
from annotation.domain.studies import official_study
from annotation.domain.trials.answers import counting_answers
from annotation.domain.trials.plans import MOST_TRIALS, Design, create_comparison
from annotation.models import Method, Rating, Study
from challenge.common.problems import InputError
from challenge.domain.uploads import HandedIn, claim_source
from humdial.api.base import ChallengeResource
from humdial.api.fields import IdFilter
from humdial.api.resources.jobs import JobSerializer, queued
from humdial.api.resources.uploads import PackageSerializer, package_origin
from scoring.domain.audit.samples import CLIPS_PER_TEAM, draw_audit_study
from scoring.domain.comparison_evidence import sealed_studies

MOVES = {Study.State.OPEN: open_study, Study.State.PAUSED: pause_study, Study.State.CLOSED: close_study}


class StudySerializer(serializers.ModelSerializer[Study]):
    consent_text = serializers.DictField(child=serializers.CharField(allow_blank=True), required=False)
    instructions = serializers.DictField(child=serializers.CharField(allow_blank=True), required=False)

    class Meta:
        model = Study
        read_only_fields = [
            *("id", "name", "purpose", "dimensions"),
            *("method", "planned_trials", "allow_ties", "has_reference"),
        ]
        fields = [*read_only_fields, "state", *SETTINGS]

    def validate_state(self, state: str) -> str:
        if state not in MOVES:
            raise serializers.ValidationError(_("A study can be opened, paused or closed."))
        return state


class NewAuditSerializer(serializers.Serializer[Any]):
    dimensions = serializers.ListField(child=serializers.CharField(max_length=64), min_length=1, max_length=50)
    clips_per_team = serializers.IntegerField(default=CLIPS_PER_TEAM, min_value=1, max_value=1000)
    ratings_per_clip = serializers.IntegerField(default=3, min_value=1, max_value=100)
    seed = serializers.IntegerField(required=False, min_value=0, max_value=2**31)


class NewSideBySideSerializer(serializers.Serializer[Any]):
    method = serializers.ChoiceField([Method.PREFERENCE.value, Method.CMOS.value, Method.MUSHRA.value])
    teams = serializers.ListField(child=serializers.IntegerField(min_value=1, max_value=2**31), max_length=200)
    dimensions = serializers.ListField(child=serializers.CharField(max_length=64), default=["overall"], max_length=50)
    items = serializers.IntegerField(
        required=False, min_value=1, max_value=MOST_TRIALS, help_text="For each pair. By default, all."
    )
    ratings_per_trial = serializers.IntegerField(default=3, min_value=1, max_value=1000)
    languages = serializers.ListField(child=serializers.CharField(max_length=20), required=False, max_length=50)
    allow_ties = serializers.BooleanField(default=True)
    with_reference = serializers.BooleanField(default=False, help_text="The test set's recordings are the reference.")
    reference_team = serializers.IntegerField(required=False, min_value=1, max_value=2**31)
    name = serializers.CharField(default="", max_length=200)


class TrialAnswerSerializer(serializers.Serializer[Any]):
    rater = serializers.IntegerField()
    trial = serializers.IntegerField()
    item = serializers.CharField()
    language = serializers.CharField()
    dimension = serializers.CharField()
    systems = serializers.ListField(child=serializers.CharField(), help_text="In the order shown.")
    scores = serializers.ListField(
        child=serializers.FloatField(),
        help_text="For a pair, how much better the second was than the first. For MUSHRA, each system's score.",
    )


class Studies(ListModelMixin, RetrieveModelMixin, ChallengeResource):
    title = _("Ratings")
    summaries = {
        "list": _("List the studies; the official one comes with the first submission"),
        "create": _("Draw a sample for the judge audit"),
        "retrieve": _("Read a study"),
        "partial_update": _("Open, pause or close a study, or change its settings"),
        "side_by_side": _("Plan a side-by-side test"),
        "answers": _("List the answers that count in a side-by-side test"),
    }
    shows_teams = False
    queryset = Study.objects.all()
    serializer_class = StudySerializer
    filterset_fields = ["purpose", "state", "method"]

    @extend_schema(request=NewAuditSerializer)
    def create(self, request: Request, slug: str) -> Response:
        study = draw_audit_study(self.challenge, **self.read(NewAuditSerializer), by=self.user)
        return Response(StudySerializer(study).data, 201)

    @extend_schema(request=NewSideBySideSerializer, responses={201: StudySerializer})
    @action(["post"], detail=False, url_path="side-by-side")
    def side_by_side(self, request: Request, slug: str) -> Response:
        body = self.read(NewSideBySideSerializer)
        name, teams = body.pop("name"), self.challenge.teams
        body["teams"] = [get_object_or_404(teams, pk=key) for key in body["teams"]]
        if "reference_team" in body:
            body["reference_team"] = get_object_or_404(teams, pk=body["reference_team"])
        study = create_comparison(self.challenge, Design(**body), name=name, by=self.user)
        return Response(StudySerializer(study).data, 201)

    @extend_schema(responses=TrialAnswerSerializer(many=True))
    @action(["get"], detail=True, pagination_class=None, filter_backends=[], shows_teams=True)
    def answers(self, request: Request, slug: str, pk: int) -> Response:
        study = self.get_object()
        if sealed_studies().filter(pk=study.pk).exists():
            raise InputError("Nobody sees a tie-break's answers until its outcome is declared.")
        answers = counting_answers(study) if study.is_side_by_side else []
        return Response(TrialAnswerSerializer(answers, many=True).data)

    @transaction.atomic
    def partial_update(self, request: Request, slug: str, pk: int) -> Response:
        study, body = self.get_object(), self.read(StudySerializer, partial=True)
        state = body.pop("state", None)
        change_settings(study, by=self.user, **body)
        if state:
            MOVES[state](study, by=self.user)
        return Response(StudySerializer(study).data)


class RatingSerializer(serializers.ModelSerializer[Rating]):
    response = serializers.IntegerField(source="clip.response_id", read_only=True)
    team = serializers.IntegerField(source="clip.team_id", read_only=True)

    class Meta:
        model = Rating
        fields = read_only_fields = [
            "id",
            "study",
            "rater",
            "response",
            "team",
            "kind",
            "dimension",
            "score",
            "label",
            "current",
            "source",
            "rated_at",
        ]


class RatingFilter(FilterSet):
    study = IdFilter()
    rater = IdFilter()
    team = IdFilter("clip__team")
    language = CharFilter("clip__language")

    class Meta:
        model = Rating
        fields = ["dimension", "kind", "current"]


class RatingImportSerializer(PackageSerializer):
    study = serializers.IntegerField(required=False, help_text="By default, the official one.")
    columns = serializers.JSONField(
        required=False,
        help_text="By heading, what a column holds: rater, system, item, language, task, dimension, kind, score, "
        "score:DIMENSION or ignore.",
    )
    missing = serializers.ListField(
        child=serializers.CharField(max_length=50), required=False, help_text="Codes that stand for no score."
    )
    version = serializers.CharField(
        required=False, max_length=200, help_text="Which version of the submissions was rated."
    )


class Ratings(ListModelMixin, ChallengeResource):
    title = _("Ratings")
    summaries = {
        "list": _("List the ratings, superseded ones and checks included"),
        "create": _("Import a table of ratings"),
    }
    scope = "study__challenge"
    # A side-by-side answer is no score of one reply. Those are listed under their study.
    queryset = Rating.objects.filter(study__method=Method.RATING).select_related("clip").order_by("id")
    serializer_class = RatingSerializer
    filterset_class = RatingFilter

    @extend_schema(request=RatingImportSerializer, responses={202: JobSerializer})
    def create(self, request: Request, slug: str) -> Response:
        body = self.read(RatingImportSerializer)
        study = (
            get_object_or_404(self.challenge.studies, pk=body["study"])
            if "study" in body
            else official_study(self.challenge)
        )
        options: dict[str, Any] = {key: body[key] for key in ("columns", "missing", "version") if key in body}
        try:
            with claim_source(package_origin(self, body), options) as source:
                return queued(queue_import(study, source, by=self.user))
        except HandedIn as repeat:
            if (job := repeat.job(IMPORT)).payload["study"] != study.pk:
                raise
            return queued(job)
