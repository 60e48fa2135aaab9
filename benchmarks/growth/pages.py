"""Visits each route once, pages and API alike. Links and lists give the ids, so a new route needs no entry here."""

import html
import re
import shutil
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any, cast
from urllib.parse import urlsplit

from django.conf import settings
from django.test import Client
from django.urls import NoReverseMatch, Resolver404, get_resolver, resolve, reverse

from annotation.domain.crowds.terms import set_terms
from annotation.domain.studies import official_study
from annotation.domain.trials.plans import Design, create_comparison
from annotation.models import Rater
from benchmarks.growth.meter import Use, measure
from challenge.accounts.members import add_member
from challenge.domain.events.joining import create_event
from challenge.domain.teams import add_team
from challenge.models import Challenge, User
from humdial.demo.answers import simulate_answers
from humdial.demo.raters import CAREFUL_PANEL, simulate_raters
from scoring.domain.audit.samples import draw_audit_study
from scoring.domain.results_cache import forget_results

_LINK = re.compile(r'(?:href|src|hx-get)="(/[^"#]*)')
_TEXTS = ("text/html", "application/json")
_roles: dict[str, int | None] = {}  # by route, which of the clients was let in


def add_studies(raters: int) -> None:
    """Gives Track I an audit, a side-by-side test and a crowd, which grow with its teams, items and raters."""
    challenge = Challenge.objects.get()
    panel, teams = list(challenge.raters.all()), list(challenge.teams.all())
    test = create_comparison(challenge, Design("preference", teams[:3], ["overall"], ratings_per_trial=raters))
    simulate_answers(test, {}, panel)
    audit = draw_audit_study(challenge, ["task3_d1"], challenge.items.count() // 3, seed=1)
    simulate_raters(audit, lambda response, dimension: 1 + response.pk % 5, CAREFUL_PANEL[:3])
    set_terms(official_study(challenge), by=None)


def route_names() -> list[str]:
    return sorted(name for name in get_resolver().reverse_dict if isinstance(name, str))


def visit_all() -> Iterator[tuple[str, Use]]:
    """Each route is asked by the first role that may see it, with no results cached."""
    clients, addresses, waiting = _sign_in(), _Addresses(Challenge.objects.get()), route_names()
    while name := next(filter(addresses.of, waiting), None):
        waiting.remove(name)
        url = addresses.of(name)
        # One track may have a page that the other lacks. Asking here also loads its templates for the forks.
        if _roles.get(name) is None:
            _roles[name] = next((role for role, client in enumerate(clients) if _get(client, url) is not None), None)
            forget_results()
            shutil.rmtree(settings.MEDIA_ROOT / "cache" / "renditions", ignore_errors=True)
        if (role := _roles[name]) is not None and (
            use := measure(partial(_get, clients[role], url))
        ).result is not None:
            addresses.learn(name, use.result)
            yield f"`{name}`", Use(use.milliseconds, use.megabytes)


class _Addresses:
    def __init__(self, challenge: Challenge) -> None:
        self.links: dict[str, str] = {}
        self.values: dict[str, Any] = {"slug": challenge.slug, "number": 1, "suffix": "xlsx"}
        self.first_ids: dict[str, dict[str, str]] = {}  # by the API's resource

    def of(self, name: str) -> str:
        if name in self.links:
            return self.links[name]
        values = self.values | next((pk for resource, pk in self.first_ids.items() if name.startswith(resource)), {})
        parameters = cast(Any, get_resolver().reverse_dict[name])[0][0][1]
        with suppress(KeyError, NoReverseMatch):
            return reverse(name, kwargs={parameter: values[parameter] for parameter in parameters})
        return ""

    def learn(self, name: str, text: str) -> None:
        if name.endswith("-list") and (first := re.search(r'"id":"?([\w-]+)', text)):
            self.first_ids[name.removesuffix("list")] = {"pk": first[1]}
        for link in map(html.unescape, _LINK.findall(text)):
            with suppress(Resolver404):
                match = resolve(urlsplit(link).path)
                self.links.setdefault(match.url_name or "", link)
                self.values = {key: value for key, value in match.kwargs.items() if key != "pk"} | self.values


def _sign_in() -> list[Client]:
    challenge = Challenge.objects.get()
    create_event("Simulated event", challenge, "Track")
    organizer, rater = User.objects.create_superuser("organizer"), add_member(challenge, "rater", "rater", by=None).user
    Rater.objects.create(challenge=challenge, user=rater, name="Rater", language="en")
    team = challenge.teams.first() or add_team(challenge, "Team")
    users = [organizer, add_member(challenge, "member", "team", team, by=None).user, rater]
    users += [actor.user for actor in challenge.actors.all()[:1] if actor.user]
    clients = [Client(SERVER_NAME="127.0.0.1") for _ in users]
    for client, user in zip(clients, users, strict=True):
        client.force_login(user)
        client.get(reverse("health"))  # A client loads the middleware at its first request.
    return clients


def _get(client: Client, url: str) -> str | None:
    """The text of a page or a list, nothing of a download, and None of a refusal."""
    response = client.get(url)
    if response.status_code != 200:
        return None
    if response.streaming:
        deque(cast(Any, response), maxlen=0)
    return "" if response.streaming or not response["Content-Type"].startswith(_TEXTS) else response.text
