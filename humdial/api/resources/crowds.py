from typing import Any

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.domain.crowds import pay
from annotation.domain.crowds.places import release_abandoned
from annotation.domain.crowds.summary import link_paths, summarise_crowd, with_outcome
from annotation.domain.crowds.terms import TERMS, replace_link, set_terms
from annotation.domain.studies import official_study
from annotation.models import Crowd, Participant
from challenge.accounts.links import full_url
from challenge.common.problems import InputError
from humdial.api.base import ChallengeResource


def _money(**options: Any) -> serializers.DecimalField:
    return serializers.DecimalField(max_digits=None, decimal_places=2, **options)


class CrowdSerializer(serializers.ModelSerializer[Crowd]):
    links = serializers.SerializerMethodField(help_text="By language.")

    class Meta:
        model = Crowd
        read_only_fields = ["id", "study"]
        fields = [*read_only_fields, "links", *TERMS]

    @extend_schema_field(serializers.DictField(child=serializers.CharField()))
    def get_links(self, crowd: Crowd) -> dict[str, str]:
        site = full_url("/", self.context["request"]).removesuffix("/")
        return {code: site + path for code, path in link_paths(crowd).items()}


class NewCrowdSerializer(serializers.ModelSerializer[Crowd]):
    study = serializers.IntegerField(required=False, help_text="By default, the official one.")

    class Meta:
        model = Crowd
        fields = ["study", *TERMS]


class CrowdSummarySerializer(serializers.Serializer[Any]):
    outcomes = serializers.DictField(child=serializers.IntegerField())
    places_taken = serializers.IntegerField()
    batches_left = serializers.DictField(child=serializers.IntegerField(allow_null=True), help_text="By language.")
    short_qualifications = serializers.IntegerField(help_text="People who qualified on fewer clips than are set.")
    backgrounds = serializers.DictField(
        child=serializers.DictField(child=serializers.IntegerField()),
        help_text="Totals by question and answer. Empty while too few have answered.",
    )


class ParticipantSerializer(serializers.Serializer[Any]):
    participant_id = serializers.CharField(source="participant.platform_id")
    study_id = serializers.CharField(source="participant.platform_study")
    session_id = serializers.CharField(source="participant.platform_session")
    rater = serializers.IntegerField(source="participant.rater_id")
    outcome = serializers.ChoiceField(Participant.Stage.choices)
    clips = serializers.IntegerField()
    minutes = serializers.FloatField()
    approve = serializers.BooleanField()
    reward = _money()
    bonus = _money()
    amount = _money()
    paid = _money(source="participant.paid", allow_null=True)
    arrived_at = serializers.DateTimeField(source="participant.arrived_at")
    ended_at = serializers.DateTimeField(source="participant.ended_at", allow_null=True)


class PaidSerializer(serializers.Serializer[Any]):
    keys = serializers.ListField(child=serializers.CharField(), help_text="One for each payment in the lists.")


class PaymentsSerializer(PaidSerializer):
    approvals = serializers.CharField(help_text="One id to a line, for Prolific's bulk approval.")
    bonuses = serializers.CharField(help_text="id,amount to a line, for Prolific's bulk bonus payment.")
    amount = _money()
    currency = serializers.CharField()


class Crowds(ListModelMixin, RetrieveModelMixin, ChallengeResource):
    title = _("Raters")
    summaries = {
        "list": _("List the studies' shared links"),
        "create": _("Give a study a shared link"),
        "retrieve": _("Read a shared link and its settings"),
        "partial_update": _("Change a shared link's settings"),
        "link": _("Replace a shared link"),
        "summary": _("Count a crowd's participants, and total their answers about themselves"),
        "participants": _("List a crowd's participants and their pay"),
        "payments": _("List the payments that are due"),
        "mark_paid": _("Mark payments as made"),
    }
    shows_teams = False
    scope = "study__challenge"
    queryset = Crowd.objects.select_related("study__challenge").order_by("id")
    serializer_class = CrowdSerializer

    @extend_schema(request=NewCrowdSerializer, responses={201: CrowdSerializer})
    @transaction.atomic
    def create(self, request: Request, slug: str) -> Response:
        body, studies = self.read(NewCrowdSerializer), self.challenge.studies
        study = get_object_or_404(studies, pk=body.pop("study")) if "study" in body else official_study(self.challenge)
        if Crowd.objects.filter(study=study).exists():
            raise InputError("This study has a shared link already.")
        return Response(self.get_serializer(set_terms(study, by=self.user, **body)).data, 201)

    def partial_update(self, request: Request, slug: str, pk: int) -> Response:
        crowd = set_terms(self.get_object().study, by=self.user, **self.read(CrowdSerializer, partial=True))
        return Response(self.get_serializer(crowd).data)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def link(self, request: Request, slug: str, pk: int) -> Response:
        replace_link(crowd := self.get_object(), by=self.user)
        return Response(self.get_serializer(crowd).data)

    @extend_schema(responses=CrowdSummarySerializer)
    @action(["get"], detail=True)
    def summary(self, request: Request, slug: str, pk: int) -> Response:
        return Response(CrowdSummarySerializer(summarise_crowd(self.get_object())).data)

    @extend_schema(
        responses=ParticipantSerializer(many=True),
        parameters=[OpenApiParameter("outcome", enum=Participant.Stage.values)],
    )
    @action(["get"], detail=True)
    def participants(self, request: Request, slug: str, pk: int) -> Response:
        release_abandoned(crowd := self.get_object())
        found = crowd.participants.select_related("rater")
        if outcome := request.query_params.get("outcome"):
            found = with_outcome(found, serializers.ChoiceField(Participant.Stage.values).run_validation(outcome))
        payments = pay.list_payments(crowd, self.paginate_queryset(found))
        return self.get_paginated_response(ParticipantSerializer(payments, many=True).data)

    @extend_schema(responses=PaymentsSerializer)
    @action(["get"], detail=True)
    def payments(self, request: Request, slug: str, pk: int) -> Response:
        release_abandoned(crowd := self.get_object())
        due = [each for each in pay.list_payments(crowd) if each.is_due]
        lists = {"approvals": pay.approval_list(due), "bonuses": pay.bonus_list(due), "keys": [p.key for p in due]}
        total = {"amount": sum(each.amount for each in due), "currency": crowd.currency}
        return Response(PaymentsSerializer(lists | total).data)

    @extend_schema(request=PaidSerializer, responses=PaidSerializer)
    @payments.mapping.post
    def mark_paid(self, request: Request, slug: str, pk: int) -> Response:
        paid = pay.mark_paid(self.get_object(), **self.read(PaidSerializer), by=self.user)
        return Response({"keys": [each.key for each in paid]})
