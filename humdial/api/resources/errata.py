from collections.abc import Callable
from typing import Any

from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.common.problems import InputError
from challenge.domain.errata import errata_of
from challenge.domain.item_names import find_items, name_for_teams
from challenge.models import Erratum
from challenge.models.log import name_item
from humdial.api.base import ChallengeResource
from humdial.api.fields import MessageField
from humdial.api.resources.protocols import TeamEffectSerializer
from scoring.domain.errata.changes import preview_errata, undo_erratum
from scoring.domain.errata.corrections import correct_item
from scoring.domain.errata.records import REASON_CHARACTERS
from scoring.domain.errata.withdrawals import restore_items, withdraw_items


class ErratumSerializer(serializers.ModelSerializer[Erratum]):
    name = serializers.SerializerMethodField()
    known_as = serializers.SerializerMethodField(help_text="What teams call the item.")
    kind = serializers.CharField(help_text="withdrawal or correction")

    class Meta:
        model = Erratum
        fields = [
            *("id", "item", "name", "known_as", "kind", "changes"),
            *("reason", "created_at", "undo_reason", "undone_at"),
        ]

    def get_name(self, erratum: Erratum) -> str:
        return name_item(erratum.item)

    def get_known_as(self, erratum: Erratum) -> str:
        return name_for_teams(erratum.item)


class ErratumRequestSerializer(serializers.Serializer[Any]):
    reason = serializers.CharField(max_length=REASON_CHARACTERS)
    preview = serializers.BooleanField(default=False, help_text="Only give the effect, and change nothing.")


class ItemWithdrawalSerializer(ErratumRequestSerializer):
    items = serializers.ListField(
        child=serializers.CharField(max_length=1000),
        max_length=5000,
        help_text="Ids, language/task/id, file names or blind names.",
    )
    undo = serializers.BooleanField(default=False)


class ItemCorrectionSerializer(ErratumRequestSerializer):
    item = serializers.CharField(max_length=1000)
    values = serializers.DictField(
        help_text='New values by field, such as {"turns.2.text": "…"} or {"segments.2.start": 4.5}.'
    )


class ErrataEffectSerializer(serializers.Serializer[Any]):
    errata = ErratumSerializer(many=True, help_text="Those made or undone. In a preview, new ones have no id.")
    effects = serializers.ListField(child=MessageField())
    teams = TeamEffectSerializer(many=True)


class Errata(ListModelMixin, ChallengeResource):
    title = _("Test set")
    summaries = {
        "list": _("Withdrawals and corrections"),
        "withdraw": _("Withdraw items"),
        "correct": _("Correct the item"),
        "undo": _("Undo the change"),
    }
    shows_teams = False
    scope = "item__challenge"
    queryset = Erratum.objects.select_related("item")
    serializer_class = ErratumSerializer

    @extend_schema(request=ItemWithdrawalSerializer, responses=ErrataEffectSerializer)
    @action(detail=False, methods=["post"])
    def withdraw(self, request: Request, slug: str) -> Response:
        body = self.read(ItemWithdrawalSerializer)
        items, change = find_items(self.challenge, body["items"]), restore_items if body["undo"] else withdraw_items
        return self._make(body, lambda: change(self.challenge, items, reason=body["reason"], by=self.user))

    @extend_schema(request=ItemCorrectionSerializer, responses=ErrataEffectSerializer)
    @action(detail=False, methods=["post"])
    def correct(self, request: Request, slug: str) -> Response:
        body = self.read(ItemCorrectionSerializer)
        item, *others = find_items(self.challenge, [body["item"]])
        if others:
            raise InputError("Correct one item at a time.")
        return self._make(body, lambda: correct_item(item, body["values"], reason=body["reason"], by=self.user))

    @extend_schema(request=ErratumRequestSerializer, responses=ErrataEffectSerializer)
    @action(detail=True, methods=["post"])
    def undo(self, request: Request, slug: str, pk: int) -> Response:
        self.get_object()  # Another challenge's is not found, whatever the body.
        body = self.read(ErratumRequestSerializer)
        return self._make(body, lambda: undo_erratum(self.get_object(), reason=body["reason"], by=self.user))

    def _make(self, body: dict[str, Any], change: Callable[[], object]) -> Response:
        preview = preview_errata(self.challenge, change)
        errata = preview.errata
        if body["preview"]:
            for erratum in errata:
                erratum.pk = erratum.pk if erratum.undone_at else None
        else:
            change()
            latest = errata_of(self.challenge).filter(item__in=[each.item_id for each in errata])
            undone = [each.pk for each in errata if each.undone_at]
            errata = list(latest.filter(pk__in=undone) if undone else latest.reverse()[: len(errata)])
        teams = [] if self.access.hides_teams else preview.amendment.teams
        return Response(ErrataEffectSerializer({"errata": errata, "effects": preview.effects, "teams": teams}).data)
