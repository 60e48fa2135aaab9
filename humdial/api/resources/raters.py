from collections.abc import Callable
from typing import Any

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.domain.monitoring.hours import effort_by_day
from annotation.domain.monitoring.raters import report_rater
from annotation.domain.panel.flags import dismiss_flags, undo_dismissal
from annotation.domain.panel.invitations import Invitation, give_link, invite_rater, revoke_link
from annotation.domain.panel.raters import exclude_rater, pause_rater, restore_rater, resume_rater
from annotation.domain.studies import official_study
from annotation.models import Dismissal, Rater
from challenge.accounts.links import full_url
from humdial.api.base import IDEMPOTENCY_KEY, ChallengeResource
from humdial.api.fields import LinkSerializer, MessageField, NewLinkSerializer, ReasonSerializer, reason_field


class RaterSerializer(serializers.ModelSerializer[Rater]):
    education = serializers.CharField(read_only=True, help_text="Empty until answered, like the next two.")
    experience = serializers.CharField(read_only=True)
    proficiency = serializers.CharField(read_only=True)
    excluded = serializers.BooleanField(
        write_only=True, required=False, help_text="False undoes an exclusion, and leaves a pause as it was."
    )
    reason = reason_field()

    class Meta:
        model = Rater
        read_only_fields = [
            "id",
            "name",
            "language",
            "simulated",
            "crowd",
            "education",
            "experience",
            "proficiency",
            "consented_at",
            "paused_by_organizer",
            "link_revoked",
        ]
        fields = [*read_only_fields, "state", "excluded", "reason"]


class NewRaterSerializer(NewLinkSerializer):
    name = serializers.CharField(max_length=200)
    language = serializers.CharField(max_length=20)
    email = serializers.EmailField(required=False, help_text="The link is mailed there, if mail is set up.")


class FlagSerializer(serializers.Serializer[Any]):
    study = serializers.IntegerField()
    key = serializers.CharField()
    message = MessageField()
    dismissal = serializers.IntegerField(allow_null=True, help_text="Null while the flag stands.")


class DismissalSerializer(serializers.ModelSerializer[Dismissal]):
    author = serializers.CharField(read_only=True, allow_null=True)

    class Meta:
        model = Dismissal
        fields = read_only_fields = ["id", "study", "rater", "reason", "author", "created_at", "lifted_at"]


class NewDismissalSerializer(ReasonSerializer):
    study = serializers.IntegerField(required=False, help_text="By default, the official one.")
    keys = serializers.ListField(child=serializers.CharField(), required=False, help_text="By default, every flag.")


class UndoneDismissalSerializer(serializers.Serializer[Any]):
    dismissal = serializers.IntegerField()


class DaySerializer(serializers.Serializer[Any]):
    rater = serializers.IntegerField()
    day = serializers.DateField(help_text="In the site's time zone.")
    clips = serializers.IntegerField()
    hours = serializers.FloatField(allow_null=True, help_text="Null where no clip was timed.")


class Raters(ListModelMixin, RetrieveModelMixin, ChallengeResource):
    title = _("Raters")
    summaries = {
        "list": _("List the raters"),
        "create": _("Invite a rater"),
        "retrieve": _("Read a rater"),
        "partial_update": _("Pause, exclude or restore a rater"),
        "link": _("Replace a rater's link"),
        "revoke": _("Revoke a rater's link"),
        "hours": _("List the hours that raters worked, by day"),
        "flags": _("List what a rater is flagged for"),
        "dismiss": _("Dismiss a rater's flags"),
        "undismiss": _("Undo a dismissal of flags"),
    }
    shows_teams = False
    queryset = Rater.objects.all()
    serializer_class = RaterSerializer
    filterset_fields = ["language", "state"]

    @extend_schema(request=NewRaterSerializer, responses={201: LinkSerializer}, parameters=[IDEMPOTENCY_KEY])
    def create(self, request: Request, slug: str) -> Response:
        return self._invited(lambda: invite_rater(self.challenge, **self.read(NewRaterSerializer), by=self.user))

    def partial_update(self, request: Request, slug: str, pk: int) -> Response:
        rater, body = self.get_object(), self.read(RaterSerializer, partial=True)
        state, reason = body.get("state"), body.get("reason", "")
        was_excluded = rater.state == Rater.State.EXCLUDED
        excluded = state == Rater.State.EXCLUDED if state else body.get("excluded", was_excluded)
        if excluded != was_excluded:
            (exclude_rater if excluded else restore_rater)(rater, reason, by=self.user)
        if state == Rater.State.PAUSED != rater.state:
            pause_rater(rater, by=self.user, reason=reason)
        elif state == Rater.State.ACTIVE != rater.state and (rater.paused_by_organizer or not was_excluded):
            resume_rater(rater, by=self.user)
        return Response(RaterSerializer(self.get_object()).data)

    @extend_schema(request=NewLinkSerializer, responses={201: LinkSerializer}, parameters=[IDEMPOTENCY_KEY])
    @action(["post"], detail=True)
    def link(self, request: Request, slug: str, pk: int) -> Response:
        return self._invited(lambda: give_link(self.get_object(), **self.read(NewLinkSerializer), by=self.user))

    @extend_schema(responses={204: None})
    @link.mapping.delete
    def revoke(self, request: Request, slug: str, pk: int) -> Response:
        revoke_link(self.get_object(), by=self.user)
        return Response(status=204)

    @extend_schema(responses=DaySerializer(many=True))
    @action(["get"], detail=False, filter_backends=[])
    def hours(self, request: Request, slug: str) -> Response:
        days: Any = [
            {"rater": rater.pk, "day": day, "clips": effort.clips, "hours": effort.hours}
            for rater, day, effort in effort_by_day(self.challenge)
        ]
        return self.get_paginated_response(DaySerializer(self.paginate_queryset(days), many=True).data)

    @extend_schema(responses=FlagSerializer(many=True))
    @action(["get"], detail=True, pagination_class=None, filter_backends=[])
    def flags(self, request: Request, slug: str, pk: int) -> Response:
        rater, flags = self.get_object(), []
        for study in self.challenge.studies.all():
            report = report_rater(study, rater)
            for dismissal, concerns in [(None, report.concerns), *report.dismissed.items()] if report else []:
                place = {"study": study.pk, "dismissal": dismissal and dismissal.pk}
                flags += [{**place, "key": concern.key, "message": concern.message} for concern in concerns]
        return Response(FlagSerializer(flags, many=True).data)

    @extend_schema(request=NewDismissalSerializer, responses={201: DismissalSerializer})
    @flags.mapping.post
    def dismiss(self, request: Request, slug: str, pk: int) -> Response:
        rater, body = self.get_object(), self.read(NewDismissalSerializer)
        studies = self.challenge.studies
        study = get_object_or_404(studies, pk=body.pop("study")) if "study" in body else official_study(self.challenge)
        return Response(DismissalSerializer(dismiss_flags(study, rater, **body, by=self.user)).data, 201)

    @extend_schema(request=UndoneDismissalSerializer, responses=DismissalSerializer)
    @flags.mapping.patch
    def undismiss(self, request: Request, slug: str, pk: int) -> Response:
        dismissals = self.get_object().dismissals
        dismissal = get_object_or_404(dismissals, pk=self.read(UndoneDismissalSerializer)["dismissal"])
        undo_dismissal(dismissal, by=self.user)
        return Response(DismissalSerializer(dismissals.get(pk=dismissal.pk)).data)

    def _invited(self, invite: Callable[[], Invitation]) -> Response:
        def answer() -> dict[str, Any]:
            invitation = invite()
            return {"id": invitation.rater.pk, "link": full_url(invitation.path, self.request)}

        return Response(self.once(answer), 201)
