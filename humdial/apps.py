"""Connects signals: other apps follow changes to a challenge, and revision triggers follow migrations."""

from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate, post_save, pre_migrate

from challenge.domain.signals import responses_changed


class HumdialConfig(AppConfig):
    name = "humdial"

    def ready(self) -> None:
        responses_changed.connect(_follow_responses)
        post_save.connect(_follow_protocol, sender="challenge.Challenge")
        pre_migrate.connect(_remove_triggers, sender=self)
        post_migrate.connect(_install_triggers, sender=self)


def _remove_triggers(plan: list[Any], **_: Any) -> None:
    from challenge.storage.revisions import remove_triggers

    if plan:
        remove_triggers()


def _install_triggers(**_: Any) -> None:
    from challenge.storage.revisions import install_triggers
    from humdial.domain.database import pending_migrations
    from scoring.domain.watched_tables import WATCHED_TABLES

    if not pending_migrations():
        install_triggers(WATCHED_TABLES)


def _follow_responses(challenge: Any, team: Any = None, **_: Any) -> None:
    from annotation.domain.studies import sync_studies  # models cannot be imported until every app is loaded

    sync_studies(challenge, team)


def _follow_protocol(instance: Any, update_fields: frozenset[str] | None, **_: Any) -> None:
    from judging.domain.measurements import retire_outdated

    if update_fields and "protocol_source" in update_fields:
        retire_outdated(instance)
