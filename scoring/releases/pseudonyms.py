"""Taking raters' names out of the evidence, also where an organizer typed one into a reason."""

import re
from typing import Any

from challenge.models import Challenge
from scoring.gathering import rater_names
from scoring.snapshot import Snapshot


class Pseudonyms:
    """Raters are numbered in the order they joined, so each keeps their pseudonym from one release to the next."""

    def __init__(self, challenge: Challenge) -> None:
        names = rater_names(challenge)
        self.by_key = {key: f"rater-{number:03}" for number, key in enumerate(sorted(names), 1)}
        self._by_name = {names[key]: pseudonym for key, pseudonym in self.by_key.items()}
        self._typed = {name.casefold(): self.by_key[key] for key, name in challenge.raters.values_list("id", "name")}
        longest_first = "|".join(map(re.escape, sorted(self._typed, key=len, reverse=True))) or "(?!)"
        self._pattern = re.compile(rf"(?<![A-Za-z0-9])(?:{longest_first})(?![A-Za-z0-9])", re.IGNORECASE)

    def mask(self, text: str) -> str:
        return self._pattern.sub(lambda match: self._typed.get(match[0].casefold(), "rater"), text) if text else text

    def apply(self, snapshot: Snapshot) -> None:
        for rating in snapshot.ratings:
            rating.rater = self._by_name[rating.rater]
            if rating.details:
                rating.details = self._clean(rating.details) | {"author": self.mask(rating.details["author"])}
                if rating.details["exclusion"]:
                    rating.details["exclusion"] = self._clean(rating.details["exclusion"])
        for verdict in snapshot.verdicts:
            if verdict.details:
                verdict.details["time"] = to_the_second(verdict.details["time"])

    def _clean(self, details: dict[str, Any]) -> dict[str, Any]:
        return details | {"reason": self.mask(details["reason"]), "time": to_the_second(details["time"])}


def to_the_second(time: str) -> str:
    """A signature must not rest on fractions of a second, which not every way of copying a database keeps."""
    return re.sub(r"\.\d+", "", time)
