"""Gives every page of a challenge its `challenge`, `access` and `menu`."""

from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest
from django.urls import reverse

from challenge import registry
from challenge.access import Access
from challenge.problems import Message

GROUPS = {
    "setup": Message("Set up"),
    "evaluate": Message("Evaluate"),
    "results": Message("Results"),
    "manage": Message("Manage"),
}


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
    tabs = [tab for tab in registry.tabs if access.roles & set(tab.roles) and tab.applies(access.challenge)]
    tabs.sort(key=lambda tab: tab.order)
    urls = [reverse(tab.url_name, args=[access.challenge.slug]) for tab in tabs]
    current = max((url for url in urls if path.startswith(url)), key=len, default=None)
    links = [
        (tab.group, MenuLink(tab.title, url, url == current, tab.icon)) for tab, url in zip(tabs, urls, strict=True)
    ]
    groups = [MenuGroup(title, [link for group, link in links if group == key]) for key, title in GROUPS.items()]
    return [group for group in groups if group.links]


def landing_url(access: Access) -> str:
    """The first page of the challenge that the user may see."""
    menu = build_menu(access, "")
    return menu[0].links[0].url if menu else reverse("home")


def challenge_context(request: HttpRequest) -> dict[str, Any]:
    access: Access | None = getattr(request, "access", None)
    if access is None:
        return {}
    return {"access": access, "challenge": access.challenge, "menu": lambda: build_menu(access, request.path)}
