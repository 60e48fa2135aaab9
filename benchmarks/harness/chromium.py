"""Real Chromium, as installed on this machine."""

import os
import shutil
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Playwright

PHONE: dict[str, Any] = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}
DESKTOP: dict[str, Any] = {"viewport": {"width": 1280, "height": 900}}
# The headless shell is the same engine without the windows around it, which cost more than our pages do.
_PROGRAMS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--mute-audio"]


def find_chromium() -> str | None:
    names = [os.environ.get("HUMDIAL_TEST_CHROMIUM", ""), *_PROGRAMS]
    return next(filter(None, map(shutil.which, names)), None)


def launch_chromium(playwright: "Playwright", *flags: str) -> "Browser":
    return playwright.chromium.launch(executable_path=find_chromium(), args=[*_FLAGS, *flags])
