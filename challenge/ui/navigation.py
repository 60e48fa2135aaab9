"""Gives every page of a challenge its `challenge`, `access` and `menu`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse
from django.utils.module_loading import import_string

from challenge.accounts.access import Access, challenges_of
from challenge.common.problems import Message
from challenge.models import Challenge


@dataclass(frozen=True)
class Tab:
    """An entry of a challenge's menu. Its URL takes the challenge's slug, and it is current for all paths below."""

    title: Message
    url_name: str
    icon: str
    roles: tuple[str, ...] = ("organizer", "auditor")
    applies: Callable[[Challenge], bool] = lambda challenge: True


@dataclass(frozen=True)
class MenuLink:
    title: Message
    url: str
    current: bool
    icon: str


@dataclass(frozen=True)
class MenuGroup:
    title: Message
    links: list[MenuLink]


def build_menu(access: Access, path: str) -> list[MenuGroup]:
    menu: dict[Message, list[Tab]] = import_string(settings.HUMDIAL_MENU)
    urls = {
        tab: reverse(tab.url_name, args=[access.challenge.slug])
        for tabs in menu.values()
        for tab in tabs
        if access.roles & set(tab.roles) and tab.applies(access.challenge)
    }
    current = max((url for url in urls.values() if path.startswith(url)), key=len, default=None)
    groups = [
        MenuGroup(
            title, [MenuLink(tab.title, urls[tab], urls[tab] == current, tab.icon) for tab in tabs if tab in urls]
        )
        for title, tabs in menu.items()
    ]
    return [group for group in groups if group.links]


def landing_url(access: Access) -> str:
    """The first page of the challenge that the user may see."""
    menu = build_menu(access, "")
    return menu[0].links[0].url if menu else reverse("home")


def challenge_context(request: HttpRequest) -> dict[str, Any]:
    access: Access | None = getattr(request, "access", None)
    if access is None:
        return {}
    return {
        "access": access,
        "challenge": access.challenge,
        "menu": lambda: build_menu(access, request.path),
        "event_challenges": lambda: challenges_of(access.user).filter(event=access.challenge.event_id),
    }
