"""The archive: `manifest.json`, `tables/<app>.<model>.jsonl` and `store/<file>`."""

from typing import Any, Literal

from django.apps.registry import Apps
from django.conf import settings
from pydantic import BaseModel

MANIFEST = "manifest.json"
STORE = "store/"
# These tables are left out, because they mean nothing on another machine or another day.
_TRANSIENT = {
    "challenge.worker",
    "challenge.revision",
    "challenge.upload",
    "challenge.user_groups",
    "challenge.user_user_permissions",
}


class Table(BaseModel):
    columns: list[str]
    rows: int


class Manifest(BaseModel):
    kind: Literal["humdial-backup"] = "humdial-backup"
    format: int = 1
    version: str
    created_at: str
    migrations: list[tuple[str, str]]  # the last of each app: rows are loaded at that state, then migrated
    tables: dict[str, Table]
    files: int


def table_name(label: str) -> str:
    return f"tables/{label}.jsonl"


def saved_models(apps: Apps) -> dict[str, Any]:
    models = {model._meta.label_lower: model for model in apps.get_models(include_auto_created=True)}
    return {
        label: model
        for label, model in models.items()
        if label.split(".")[0] in settings.HUMDIAL_APPS and label not in _TRANSIENT
    }
