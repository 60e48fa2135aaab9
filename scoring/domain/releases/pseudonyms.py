"""Removes private details from a release. Raters' names and ids become pseudonyms, even inside typed text."""

import re

from annotation.models import Participant
from challenge.common.names import fold
from challenge.models import Challenge
from scoring.aggregators.snapshot import Snapshot
from scoring.domain.evidence import rater_names

SHORTEST_MASKED_ID = 5  # Participants type their own ids, and masking "the" or "100" would garble the text.


def pseudonym(rater_id: int) -> str:
    """It comes from the rater's database key, so that it stays the same in every release, whoever joins or leaves."""
    return f"rater-{rater_id:03}"


class Pseudonyms:
    def __init__(self, challenge: Challenge) -> None:
        self._by_name = {name: pseudonym(key) for key, name in rater_names(challenge).items()}
        # Imported raters may be called "2" or "A", which names nobody, and masking it would garble the text.
        raters = challenge.raters.values_list("id", "name")
        named = {name: pseudonym(key) for key, name in raters if len(name) > 1 and not name.isdigit()}
        participants = Participant.objects.filter(rater__challenge=challenge).values_list(
            "rater", "platform_id", "platform_session"
        )
        named |= {each: pseudonym(key) for key, *ids in participants for each in ids if len(each) >= SHORTEST_MASKED_ID}
        self._typed = {fold(name): alias for name, alias in named.items()}
        # Folding turns “Weiß” into “weiss”, which a pattern does not take for the same word, so it needs both.
        longest_first = "|".join(map(re.escape, sorted([*named, *self._typed], key=len, reverse=True))) or "(?!)"
        self._pattern = re.compile(rf"(?<![A-Za-z0-9])(?:{longest_first})(?![A-Za-z0-9])", re.IGNORECASE)

    def mask(self, text: str) -> str:
        return self._pattern.sub(lambda match: self._typed.get(fold(match[0]), "rater"), text)

    def apply(self, snapshot: Snapshot) -> None:
        for rating in snapshot.ratings:
            rating.rater = self._by_name[rating.rater]
            if details := rating.details:
                del details["reason"]  # the name of an imported file, which is often its rater's
                details["time"] = _to_the_second(details["time"])
                if exclusion := details["exclusion"]:
                    cleaned = {"reason": self.mask(exclusion["reason"]), "time": _to_the_second(exclusion["time"])}
                    details["exclusion"] = exclusion | cleaned
        for answer in (answer for test in snapshot.comparisons for answer in test.answers):
            answer.rater = self._by_name[answer.rater]
        for departure in snapshot.departures:
            departure.reason = self.mask(departure.reason)
        for erratum in snapshot.errata:
            for act in filter(None, [erratum, erratum["undone"]]):
                act["reason"] = self.mask(act["reason"])
        for verdict in snapshot.verdicts:
            if details := verdict.details:
                del details["problem"]  # it may quote the judge's address, or what its server said of the account
                details["time"] = _to_the_second(details["time"])
                if verdict.source == "overruling":
                    details["comment"] = self.mask(details["comment"])
                if withdrawal := details.get("withdrawal"):
                    withdrawal["reason"] = self.mask(withdrawal["reason"])


def _to_the_second(time: str) -> str:
    """A signature must not rest on fractions of a second, which not every way of copying a database keeps."""
    return re.sub(r"\.\d+", "", time)
