"""Reads environment variables strictly, for Django's settings and for the code that runs without Django."""

import os
import re
import secrets
from functools import cache
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from challenge.common.files import replacing
from challenge.common.problems import InputError


class SettingError(InputError):
    """An environment variable has a value that cannot be used."""


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def words(name: str) -> list[str]:
    return text(name).replace(",", " ").split()


def flag(name: str) -> bool:
    value = text(name, "0").lower()
    if value not in {"0", "false", "no", "off", "1", "true", "yes", "on"}:
        raise SettingError(f"{name} must be 1 or 0, not {value!r}.")
    return value in {"1", "true", "yes", "on"}


def count(name: str, default: int) -> int:
    value = text(name, str(default))
    if not value.isdecimal() or int(value) < 1:
        raise SettingError(f"{name} must be a whole number above 0, not {value!r}.")
    return int(value)


def choice(name: str, *allowed: str) -> str | None:
    value = text(name).lower()
    if value and value not in allowed:
        raise SettingError(f"{name} must be one of {', '.join(allowed)}, not {value!r}.")
    return value or None


def site_address(name: str) -> str:
    value = text(name).rstrip("/")
    if value and not re.fullmatch(r"https?://[^/?#\s]+", value):
        raise SettingError(
            f"{name} must be a scheme and a host with no path, such as https://eval.example.org, not {value!r}. "
            "The site cannot be served below a path: give it a host name or a port of its own."
        )
    return value


def home() -> Path:
    return Path(text("HUMDIAL_HOME") or user_data_path("humdial-eval", appauthor=False)).expanduser().resolve()


def cache_folder() -> Path:
    return Path(text("HUMDIAL_CACHE") or home() / "cache")


def speech_threads() -> int:
    return count("HUMDIAL_SPEECH_THREADS", os.cpu_count() or 1)


@cache
def stored_secret_key(folder: Path) -> str:
    path = folder / "secret-key"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        with FileLock(folder / "secret-key.lock"):  # processes that start together must agree on one key
            if not path.exists():
                with replacing(path, private=True) as file:
                    file.write(secrets.token_urlsafe(50).encode())
    return path.read_text().strip()
