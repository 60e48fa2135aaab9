"""Connects the two signals by which the apps above `challenge` follow its changes."""

from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_save

from challenge.domain.signals import responses_changed


class HumdialConfig(AppConfig):
    name = "humdial"

    def ready(self) -> None:
        responses_changed.connect(_follow_responses)
        post_save.connect(_follow_protocol, sender="challenge.Challenge")


def _follow_responses(challenge: Any, **_: Any) -> None:
    from annotation.domain.studies import sync_studies  # models cannot be imported until every app is loaded

    sync_studies(challenge)


def _follow_protocol(instance: Any, update_fields: frozenset[str] | None, **_: Any) -> None:
    from judging.domain.measurements import retire_outdated

    if update_fields and "protocol_source" in update_fields:
        retire_outdated(instance)
