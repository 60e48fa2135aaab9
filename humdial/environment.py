"""Strict readers of the environment, and the state kept in the home folder, for the settings module."""

import os
import re
import secrets
from functools import cache
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock
from platformdirs import user_data_path


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def words(name: str) -> list[str]:
    return text(name).replace(",", " ").split()


def flag(name: str) -> bool:
    value = text(name, "0").lower()
    if value not in {"0", "false", "no", "off", "1", "true", "yes", "on"}:
        raise ImproperlyConfigured(f"{name} must be 1 or 0, not {value!r}.")
    return value in {"1", "true", "yes", "on"}


def count(name: str, default: int) -> int:
    value = text(name, str(default))
    if not value.isdecimal() or int(value) < 1:
        raise ImproperlyConfigured(f"{name} must be a whole number above 0, not {value!r}.")
    return int(value)


def choice(name: str, *allowed: str) -> str | None:
    value = text(name).lower()
    if value and value not in allowed:
        raise ImproperlyConfigured(f"{name} must be one of {', '.join(allowed)}, not {value!r}.")
    return value or None


def site_address(name: str) -> str:
    value = text(name).rstrip("/")
    if value and not re.fullmatch(r"https?://[^/?#\s]+", value):
        raise ImproperlyConfigured(
            f"{name} must be a scheme and a host with no path, such as https://eval.example.org, not {value!r}. "
            "The site cannot be served below a path: give it a host name or a port of its own."
        )
    return value


def home() -> Path:
    return Path(text("HUMDIAL_HOME") or user_data_path("humdial-eval", appauthor=False)).expanduser().resolve()


@cache
def stored_secret_key(folder: Path) -> str:
    path = folder / "secret-key"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        with FileLock(folder / "secret-key.lock"):  # processes that start together must agree on one key
            if not path.exists():
                draft = folder / "secret-key.part"
                draft.touch(mode=0o600)
                draft.write_text(secrets.token_urlsafe(50))
                draft.replace(path)
    return path.read_text().strip()
