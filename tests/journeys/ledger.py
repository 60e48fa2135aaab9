"""Track I's leaderboard worked out from plain dictionaries, with none of the product's code."""

from collections import defaultdict
from statistics import fmean

JUDGED = {
    "task1": ["task1_d1", "task1_d2", "task1_d3"],
    "task2": ["task2_d1", "task2_d2", "task2_d3"],
    "task3": ["task3_d1"],
}
RATED = ["task3_d2", "task3_d3"]
WEIGHTS = {**dict.fromkeys(JUDGED["task1"] + JUDGED["task2"], 0.2 / 3), "task3_d1": 0.1, **dict.fromkeys(RATED, 0.25)}


class Ledger:
    """A reply is (team, item, wording), where an item is (language, task, key) and a team is its first name."""

    def __init__(self, items, reworded):
        self.items, self.reworded = items, reworded
        self.names, self.wordings = {}, {}  # by team
        self.verdicts, self.overrulings = {}, {}  # by reply: {dimension: score}
        self.ratings = defaultdict(dict)  # by (reply, dimension): {rater: score}
        self.excluded_raters, self.excluded_replies = set(), set()

    def reply(self, team, item, wording=None):
        wording = self.wordings[team] if wording is None else wording
        return team, item, wording if item in self.reworded else 0

    def judged(self, reply):
        return self.verdicts.get(reply, {}) | self.overrulings.get(reply, {})

    def value(self, reply, dimension):
        if dimension not in RATED:
            return self.judged(reply).get(dimension)
        given = self.ratings[reply, dimension]
        scores = [score for rater, score in given.items() if rater not in self.excluded_raters]
        return fmean(scores) if scores and reply not in self.excluded_replies else None

    def final(self, team):
        """None while some dimension has no value at all in some language."""
        total = 0
        for language in ("zh", "en"):
            for dimension, weight in WEIGHTS.items():
                items = [item for item in self.items if item[:2] == (language, dimension[:5])]
                values = [self.value(self.reply(team, item), dimension) for item in items]
                if not (values := [value for value in values if value is not None]):
                    return None
                total += weight * fmean(values) / 2
        return total

    def unscored(self, team):
        replies = [self.reply(team, item) for item in self.items]
        return sum(
            self.value(reply, dimension) is None and not (dimension in RATED and reply in self.excluded_replies)
            for reply in replies
            for dimension in WEIGHTS
            if dimension.startswith(reply[1][1])
        )

    def leaderboard(self):
        """By current name: the final, the rank and the number of scores that are outstanding."""
        finals = {team: self.final(team) for team in self.names}
        known = [final for final in finals.values() if final is not None]
        return {
            self.names[team]: (
                None if final is None else round(final, 6),
                None if final is None else 1 + sum(other > final + 1e-9 for other in known),
                self.unscored(team),
            )
            for team, final in finals.items()
        }
