"""Fields and filters that several resources use."""

from typing import Any

from django import forms
from django_filters import NumberFilter
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from challenge.accounts.links import DEFAULT_DAYS, MAX_DAYS
from challenge.ui.tags.text import say


@extend_schema_field(str)
class MessageField(serializers.ReadOnlyField):
    """A stored message, in the language that the request asks for."""

    def to_representation(self, value: Any) -> str:
        return say(value)


@extend_schema_field(int)
class IdFilter(NumberFilter):
    """Unlike a filter by choice, it does not tell whether the id exists in another challenge."""

    field_class = forms.IntegerField

    def get_max_validator(self) -> None:
        return None


class ReasonSerializer(serializers.Serializer[Any]):
    reason = serializers.CharField(max_length=1000, help_text="For the audit log.")


class NewLinkSerializer(serializers.Serializer[Any]):
    days = serializers.IntegerField(default=DEFAULT_DAYS, min_value=1, max_value=MAX_DAYS)


class LinkSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    link = serializers.CharField(help_text="A personal sign-in link. It is shown only this once.")


def reason_field() -> serializers.CharField:
    return serializers.CharField(max_length=1000, required=False, allow_blank=True, write_only=True)
