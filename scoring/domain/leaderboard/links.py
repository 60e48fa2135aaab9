"""Where a figure leads when it is opened."""

from functools import lru_cache
from urllib.parse import urlencode

from django.urls import reverse

from challenge.models import Challenge
from scoring.aggregators.results import OVERALL, Column


@lru_cache(maxsize=1024)
def _encode(*query: tuple[str, str]) -> str:
    """Every team's cell in a column has the same query."""
    return urlencode(query)


class Links:
    """Without a challenge, as on a public page, every link is empty."""

    def __init__(self, challenge: Challenge | None, scope: str = OVERALL) -> None:
        self.query = {} if scope == OVERALL else {"language": scope}
        self.pages = {}
        self.keys = dict(challenge.teams.values_list("name", "id")) if challenge else {}
        if challenge:
            self.compare_page = reverse("leaderboard-compare", args=[challenge.slug])
            for name, key in self.keys.items():
                pages = ("leaderboard-team", "leaderboard-items")
                self.pages[name] = [reverse(page, args=[challenge.slug, key]) for page in pages]

    def team(self, team: str) -> str:
        return self.pages[team][0] if team in self.pages else ""

    def items(self, team: str, **query: str) -> str:
        return f"{self.pages[team][1]}?{_encode(*{**self.query, **query}.items())}" if team in self.pages else ""

    def figure(self, team: str, column: Column) -> str:
        """A figure that is made of other figures, as the final is, opens the page that shows those."""
        return self.items(team, column=column.key) if column.dimensions else self.team(team)

    def comparison(self, first: str, second: str) -> str:
        if first not in self.keys or second not in self.keys:
            return ""
        return f"{self.compare_page}?{urlencode({'first': self.keys[first], 'second': self.keys[second]})}"
